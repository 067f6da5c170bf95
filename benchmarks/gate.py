"""Simulate how often the gate promotes a challenger whose true gain is known. See docs/release/gate.md."""

import argparse
import json
from dataclasses import replace

from harness.simulated_models import GENERATED, PHOTOS, Challenger, World, promoted_share, with_gain
from harness.workload import positive

from sightcheck.core.progress import track
from sightcheck.core.sections.data import BuildParams
from sightcheck.core.sections.release import ReleaseParams

PARAMS = ReleaseParams()
SIZES = (PARAMS.min_groups, 25, BuildParams().held_out_scenes)
WORLDS = {"generated": GENERATED, "generated, alike": replace(GENERATED, likeness=0.9), "photos": PHOTOS}
POWER = 0.8


def smallest_gain(world: World, photos: int, trials: int) -> float:
    """That the gate sees in 80% of trials, to within 0.001."""
    low, high = 0.0, 0.06 if world.accuracy > 0.9 else 0.12
    while high - low > 0.001:
        middle = (low + high) / 2
        seen = promoted_share(world, with_gain(world, middle), photos, trials, PARAMS) >= POWER
        low, high = (low, middle) if seen else (middle, high)
    return round(high, 3)


def simulate(trials: int) -> dict[str, object]:
    cases = {
        "equal, generated": (GENERATED, Challenger()),
        "equal, photos": (PHOTOS, Challenger()),
        "worse by 0.01, photos": (PHOTOS, with_gain(PHOTOS, -0.01)),
        "equal, with no boxes on 1 photo in 10": (GENERATED, with_gain(GENERATED, 0, blind_share=0.1)),
        "better by 0.1, with no boxes for one kind": (PHOTOS, with_gain(PHOTOS, 0.1, lost_kinds=1)),
    }
    promoted = {
        name: {photos: promoted_share(*case, photos, trials, PARAMS) for photos in SIZES}
        for name, case in track(cases.items(), "False promotions")
    }
    gains = {
        name: smallest_gain(world, SIZES[-1], trials // 5 + 1)
        for name, world in track(WORLDS.items(), "Power")
    }
    return {"trials": trials, "promoted": promoted, "smallest_gain": gains}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--trials", type=positive, default=500, help="a fifth as many for each step of the power"
    )
    print(json.dumps(simulate(parser.parse_args().trials)))
