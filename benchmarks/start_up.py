"""Time `sightcheck --help`, a usage error and a `dvc repro` with nothing to do. See docs/performance.md."""

import argparse
import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from harness.commands import PROGRAMS, run_command
from harness.sides import BENCHMARKS, Record, ratios
from harness.workload import positive

SIGHTCHECK, DVC = PROGRAMS / "sightcheck", PROGRAMS / "dvc"
Command = tuple[Sequence[str | Path], int]  # with its exit status
TYPER: Command = ([sys.executable, "-c", "import typer"], 0)
AGAINST: dict[str, tuple[Command, Command]] = {
    "help": (([SIGHTCHECK, "--help"], 0), TYPER),
    "usage_error": (([SIGHTCHECK, "verify", "--no-such-option"], 2), TYPER),
    "repro": (([DVC, "repro"], 0), ([DVC, "--version"], 0)),
}


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workspace", type=Path, default=BENCHMARKS.parent, help="one whose run is finished")
    parser.add_argument("--runs", type=positive, default=5, help="of each command; the quickest counts")
    return parser.parse_args()


def compare(commands: tuple[Command, Command], options: argparse.Namespace) -> Record:
    # In turns, so that a busy spell of the machine falls on both.
    turns = [
        [run_command(command, options.workspace, status) for command, status in commands]
        for _ in range(options.runs)
    ]
    ours, peer = (
        {key: min(run[key] for run in runs) for key in runs[0]} for runs in zip(*turns, strict=True)
    )
    return {"cost": ours, "baseline": peer} | ratios(peer, ours)


if __name__ == "__main__":
    options = read_options()
    if subprocess.run([DVC, "status", "--quiet"], cwd=options.workspace).returncode:
        sys.exit(f"{options.workspace}: `dvc repro` has work to do there. Finish with `make run` first.")
    results = {name: compare(commands, options) for name, commands in AGAINST.items()}
    print(json.dumps(results | {"ratio": min(result["ratio"] for result in results.values())}))
