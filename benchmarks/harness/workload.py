"""The pictures and claims that both sides get."""

import argparse
import os
import sys
from pathlib import Path

from harness.sides import BENCHMARKS

COCO = Path(os.environ.get("SIGHTCHECK_TEST_DATA") or BENCHMARKS.parent.parent / "shared" / "data", "coco")
PICTURE_SIZE = 512
LORA_RANK = 16
CLAIMS = [
    "A person stands beside a red bus.",
    "There are three chairs in the picture.",
    "The dog is to the left of the table.",
    "Two cars are parked on the street.",
    "No bottle is in the picture.",
    "Someone holds an open umbrella.",
    "Every cup is white.",
    "One bird sits above a wooden bench.",
]


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def add_shared_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--photos", type=Path, default=COCO / "images", help="a folder of JPEGs")
    parser.add_argument("--no-peer", action="store_true", help="measure sightcheck alone, with no ratio")


def photos(folder: Path, count: int) -> list[str]:
    found = sorted(folder.resolve().glob("*.jpg"))
    if len(found) < count:
        sys.exit(
            f"{folder} has {len(found)} .jpg files, and this run needs {count}. Name another with --photos."
        )
    return [str(path) for path in found[:count]]


def in_sets(pictures: list[str], size: int) -> list[list[str]]:
    return [pictures[start : start + size] for start in range(0, len(pictures), size)]
