"""Simulate the refinement strategies with the painter and a perfect verifier. See docs/refine/results.md."""

import argparse
import json
from itertools import product

from harness.workload import positive

from sightcheck.core.progress import track
from sightcheck.core.statistics import Figure, mean_figure
from sightcheck.refine.loop import STRATEGIES, refine
from sightcheck.refine.world import Painter, PerfectVerifier, check, draw_prompts
from sightcheck.refine.world.prompts import OBJECTS

Cell = dict[str, Figure]


def simulate(strategy: str, rate: float, objects: int, options: argparse.Namespace) -> Cell:
    """Every strategy starts from the same first pictures, and the checker judges what it returns."""
    prompts = draw_prompts(options.prompts, options.seed, objects)
    painter, verifier = Painter(rate), PerfectVerifier()
    right, edits = [], []
    for number, prompt in enumerate(prompts):
        result = refine(
            prompt.text,
            generator=painter,
            editor=painter,
            verifier=verifier,
            strategy=strategy,
            rounds=options.rounds,
            seed=number,
        )
        if result.error:
            raise SystemExit(f"{prompt.id}, {strategy}: {result.error}")
        right.append(check(result.picture, prompt.truth).ok)
        edits.append(result.edits)
    ids = [prompt.id for prompt in prompts]
    return {"success": mean_figure(right, ids), "edits": mean_figure(edits, ids)}


def in_table(cell: Cell) -> str:
    success = cell["success"]
    return (
        f"{success['value']:.2f} ({success['low']:.2f}-{success['high']:.2f}), {cell['edits']['value']:.1f}"
    )


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prompts", type=positive, default=100, help="in each cell; at least 2")
    parser.add_argument("--rounds", type=positive, default=10, help="image model calls after the first")
    parser.add_argument("--rates", type=float, nargs="+", default=[0.1, 0.25, 0.4], help="of mistakes")
    parser.add_argument("--objects", type=int, nargs="+", default=list(OBJECTS), choices=OBJECTS)
    parser.add_argument("--seed", type=int, default=0, help="of the prompts")
    options = parser.parse_args()
    if options.prompts < 2 or not all(0 <= rate <= 1 for rate in options.rates):
        parser.error("an interval needs 2 prompts, and a rate lies from 0 to 1")
    return options


if __name__ == "__main__":
    options = read_options()
    print("A simulation: the share of right pictures (95% interval), then the mean number of edits.\n")
    print(f"| Mistake rate | Objects | {' | '.join(STRATEGIES)} |\n{'|---' * (len(STRATEGIES) + 2)}|")
    rows = []
    for rate, objects in track(list(product(options.rates, options.objects)), "Simulating"):
        cells = {strategy: simulate(strategy, rate, objects, options) for strategy in STRATEGIES}
        print(f"| {rate} | {objects} | {' | '.join(map(in_table, cells.values()))} |", flush=True)
        rows.append({"mistake_rate": rate, "objects": objects, **cells})
    print(f"\n{json.dumps({'settings': vars(options), 'rows': rows})}")
