import json
import runpy
import sys
from pathlib import Path

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


def test_the_simulation_counts_mistakes_and_the_edits_that_mend_them(monkeypatch, capsys):
    monkeypatch.syspath_prepend(BENCHMARKS)
    options = "--prompts 4 --rounds 4 --rates 0 0.4 --objects 3"
    monkeypatch.setattr(sys, "argv", ["refine_strategies.py", *options.split()])
    runpy.run_path(str(BENCHMARKS / "refine_strategies.py"), run_name="__main__")

    flawless, flawed = json.loads(capsys.readouterr().out.splitlines()[-1])["rows"]
    for strategy in ("none", "region"):
        assert (flawless[strategy]["success"]["value"], flawless[strategy]["edits"]["value"]) == (1, 0)
    assert flawed["none"]["success"]["value"] < flawed["region"]["success"]["value"]
    assert flawed["none"]["edits"]["value"] == 0 < flawed["region"]["edits"]["value"]
