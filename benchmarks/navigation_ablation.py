"""What each layer of the harness adds, on the same episodes. See docs/navigation/benchmarks.md."""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from harness.workload import positive

from sightcheck.cli.exits import plain_failures
from sightcheck.core.progress import say
from sightcheck.core.scores_log import SCORES, SampleScore, read_scores
from sightcheck.core.statistics import Figure, excludes_zero, format_interval, format_number
from sightcheck.evaluation.benchmarks.navigation import evaluate
from sightcheck.evaluation.benchmarks.navigation_data import KINDS
from sightcheck.evaluation.benchmarks.navigation_running import names_of
from sightcheck.evaluation.benchmarks.navigation_scores import figures_of
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.comparison import compare_runs
from sightcheck.navigation.harness.layers import ARMS, Layers

VERIFIED = "verifier"
LAYERS = {arm: names_of(layers) for arm, layers in (ARMS | {VERIFIED: Layers()}).items()}
Arms = Mapping[str, Sequence[SampleScore]]


def finished(out: Path, kinds: Sequence[str]) -> Arms:
    """The arms that have run all these kinds, on the episodes that all of them have."""
    arms = {
        arm: [score for kind in kinds for score in read_scores(out / arm / kind)]
        for arm in LAYERS
        if all((out / arm / kind / SCORES).exists() for kind in kinds)
    }
    ids = [{score.id for score in scores} for scores in arms.values()]
    return {
        arm: [one for one in scores if all(one.id in some for some in ids)] for arm, scores in arms.items()
    }


def table(arms: Arms) -> Iterator[str]:
    """In Markdown: each arm's figures, then each arm minus the one before, and the last minus the first."""
    figures = {arm: figures_of(scores) for arm, scores in arms.items()}
    first, *later = arms
    measures, pairs = list(figures[first]), list(pairwise(arms))
    if len(later) > 1:
        pairs.append((first, later[-1]))
    yield _row("Arm", *measures)
    yield _row(*["---"] * (1 + len(measures)))
    for arm, own in figures.items():
        yield _row(arm, *(_cell(own[measure]) for measure in measures))
    for before, after in pairs:
        compared: Mapping[str, Any] = compare_runs(arms[before], arms[after])["measures"]
        yield _row(f"{after} - {before}", *(_cell(compared[each]["difference"], True) for each in measures))


def _cell(figure: Figure, signed: bool = False) -> str:
    mark = " *" * (signed and excludes_zero(figure))
    return f"{format_number(figure['value'], signed)} ({format_interval(figure, signed)}){mark}"


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def print_tables(out: Path) -> None:
    for kinds in [*([kind] for kind in KINDS), KINDS]:
        if scores := next(iter((arms := finished(out, kinds)).values()), None):
            scenes = len({score.group for score in scores})
            print(
                f"{' and '.join(kinds)}: {len(scores)} episodes in {scenes} scenes of {scores[0].benchmark}\n"
            )
            print(*table(arms), sep="\n", end="\n\n")
    print("95% intervals resample scenes. Differences are paired, and * marks one that excludes zero.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="generated", help="as for `sightcheck eval navigation`")
    parser.add_argument("--scenes", type=Path, help="the folder of the episodes' scenes")
    parser.add_argument("--out", type=Path, required=True, help="a folder for each arm and kind; they resume")
    parser.add_argument("--arms", nargs="*", choices=LAYERS, help="with none, it only prints the tables")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--limit", type=positive, help="episodes of each kind")
    parser.add_argument("--seed", type=int, default=0, help="of the labels' noise and of generated houses")
    parser.add_argument("--verifier", help="for the last arm: one that was trained on other houses")
    parser.add_argument("--replays", type=int, default=0, help="for each arm and kind")
    parser.add_argument("--workers", type=positive, default=1)
    arguments = parser.parse_args()
    arms = arguments.arms
    if arms is None:
        arms = [arm for arm in LAYERS if arm != VERIFIED or arguments.verifier]
    if VERIFIED in arms and not arguments.verifier:
        parser.error(f"the arm {VERIFIED} needs --verifier")
    shared = ("data", "scenes", "limit", "seed", "replays", "workers")
    options = Options(**{name: getattr(arguments, name) for name in shared})
    for arm in arms:
        verifier = arguments.verifier if arm == VERIFIED else None
        for kind in arguments.kinds:
            say(f"Running {arm} on {kind} episodes.")
            evaluate(
                replace(options, kind=kind, layers=LAYERS[arm], verifier=verifier), arguments.out / arm / kind
            )
    print_tables(arguments.out)


if __name__ == "__main__":
    with plain_failures():
        main()
