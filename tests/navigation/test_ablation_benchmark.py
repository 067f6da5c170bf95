import runpy
import sys
from pathlib import Path

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


def test_arms_run_with_their_own_layers_and_are_compared(monkeypatch, capsys, tmp_path):
    def table(*arms):
        options = [
            "--out",
            str(tmp_path),
            "--kinds",
            "object",
            "--limit",
            "2",
            "--seed",
            "1",
            "--arms",
            *arms,
        ]
        monkeypatch.setattr(sys, "argv", ["navigation_ablation.py", *options])
        runpy.run_path(str(BENCHMARKS / "navigation_ablation.py"), run_name="__main__")
        rows = (line.split("|")[1:-1] for line in capsys.readouterr().out.splitlines() if line[:1] == "|")
        return {name.strip(): [cell.split()[0] for cell in cells] for name, *cells in rows}

    monkeypatch.syspath_prepend(BENCHMARKS)
    rows = table("planner", "stop_gate")
    assert list(rows) == ["Arm", "---", "planner", "stop_gate", "stop_gate - planner"]
    alone, gated, difference = (float(row[rows["Arm"].index("spl")]) for row in list(rows.values())[2:])
    assert alone != gated and abs(gated - alone - difference) < 0.002
    assert table() == rows
