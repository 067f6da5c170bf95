"""Ask a verifier of generated scenes for right counts, and for those that are off by one.

    python benchmarks/counting.py [--model models/verifier] [--scenes 100] [--seed 0]

No build draws these scenes. The figures are the shares of claims accepted, by how many things there are.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random

from sightcheck import Verifier
from sightcheck.core import paths
from sightcheck.core.statistics import Figure, mean_figure
from sightcheck.data.claims.observations import MOST_COUNTED
from sightcheck.data.claims.observers import observe
from sightcheck.data.claims.wording import word
from sightcheck.data.scenes.generated import draw_lookalikes
from sightcheck.data.scenes.scene import Scene


def count_claims(scene: Scene, rng: Random) -> Iterator[tuple[str, int, bool]]:
    """Each claim in a wording of the test split, the real number, and whether it is right."""
    for seen in observe(scene, rng):
        if (real := seen.number) is not None:
            for claimed in range(max(1, real - 1), min(real + 1, MOST_COUNTED) + 1):
                yield word(seen.topic, str(claimed), str(real), "test", rng), real, claimed == real


def measure(verifier: Verifier, scenes: int, seed: int) -> dict[str, dict[str, Figure]]:
    accepted: dict[tuple[bool, str], list[tuple[bool, str]]] = defaultdict(list)
    for number in range(scenes):
        rng = Random(f"counting {seed} {number}")
        canvas = draw_lookalikes(rng)
        asked = list(count_claims(canvas.scene, rng))
        verdicts = verifier.check_all(canvas.image, [claim for claim, _, _ in asked])
        for (_, real, right), verdict in zip(asked, verdicts, strict=True):
            for row in [str(real), *["several"] * (real > 1)]:
                accepted[right, row].append((verdict.ok, str(number)))
    figures: dict[str, dict[str, Figure]] = {"right": {}, "off_by_one": {}}
    for (right, row), seen in sorted(accepted.items()):
        figure = mean_figure([ok for ok, _ in seen], [scene for _, scene in seen])
        figures["right" if right else "off_by_one"][row] = figure
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", type=Path, default=paths.VERIFIER)
    parser.add_argument("--scenes", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print(json.dumps(measure(Verifier.load(arguments.model), arguments.scenes, arguments.seed)))
