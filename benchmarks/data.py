"""Time `sightcheck data build` on 10,000 photos against 1,000. See docs/performance.md."""

import argparse
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness.commands import PROGRAMS, run_command
from harness.many_photos import write_photos
from harness.sides import BENCHMARKS, Record, ratios
from harness.workload import COCO, positive

from sightcheck.core import paths
from sightcheck.core.files import read_json
from sightcheck.core.progress import say

SIGHTCHECK = PROGRAMS / "sightcheck"
TIMES = 10


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=positive, default=1000, help="in the smaller set")
    parser.add_argument("--coco", type=Path, default=COCO, help="with images/ and annotations/instances.json")
    parser.add_argument("--later-stages", action="store_true", help="also time validation and duplication")
    options = parser.parse_args()
    if not options.coco.is_dir():
        parser.error(f"{options.coco} is no folder. Name one with --coco.")
    return options


def build(folder: Path, *source: str) -> Record:
    return run_command([SIGHTCHECK, "data", "build", *source, "--out", paths.SAMPLES], folder)


def measure(photos: int, options: argparse.Namespace) -> Record:
    with TemporaryDirectory() as name:
        write_photos(options.coco, photos, (folder := Path(name)) / "photos")
        say(f"Building from {photos:,} photos")
        cost = build(folder, "photos")
        summary = read_json(folder / paths.SAMPLES / "summary.json")
        samples = sum(split["samples"] for split in summary["splits"].values())
        cost = {"photos": photos, "set_aside": len(summary["set_aside"]), "samples": samples} | cost
        if options.later_stages:
            (folder / paths.PARAMS).write_text("{}")
            cost["validate"] = run_command([SIGHTCHECK, "data", "validate", paths.SAMPLES], folder)
            cost["duplicate"] = run_command(
                [sys.executable, BENCHMARKS.parent / "stages/duplicate.py"], folder
            )
    return cost


def for_a_photo(cost: Record, start_up: Record) -> Record:
    return {
        clock: (cost[clock] - start_up.get(clock, 0)) / cost["photos"] for clock in ("seconds", "cpu_seconds")
    }


def compare(options: argparse.Namespace) -> Record:
    with TemporaryDirectory() as name:
        # The least that a build can do, which is nearly all imports. The first run warms the file cache.
        start_up = [build(Path(name), "generated", "--set", "build.scenes=1") for _ in range(2)][-1]
    small, large = measure(options.photos, options), measure(TIMES * options.photos, options)
    return {
        "start_up": start_up,
        "small": small,
        "large": large,
        "memory_factor": round(large["peak_mib"] / small["peak_mib"], 2),
        "with_start_up": ratios(for_a_photo(small, {}), for_a_photo(large, {})),
    } | ratios(for_a_photo(small, start_up), for_a_photo(large, start_up))


if __name__ == "__main__":
    print(json.dumps(compare(read_options())))
