"""The tables of docs/inspection/results.md, from whichever runs a folder holds."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from sightcheck.core.files import read_json
from sightcheck.core.scores_log import read_scores
from sightcheck.core.statistics import Figure, paired_figure
from sightcheck.evaluation.benchmarks.inspection_answers import Answer
from sightcheck.evaluation.benchmarks.inspection_cases import Case
from sightcheck.evaluation.benchmarks.inspection_scores import score_answers
from sightcheck.evaluation.benchmarks.result import FIGURES
from sightcheck.inspection.scales import open_scale
from sightcheck.inspection.trace import METHODS

POSITIONS = {"evidence-first": 0.0, "evidence-middle": 0.5, "evidence-last": 1.0}
FREE = "emvr-unconstrained", "multi-frame-free-names"
CHECKED = "emvr-base-check", "emvr-trained-check"
OTHERS = "random", "nearest", "shortlist"
CITATIONS = "citation_precision", "citation_recall"
RATINGS = "rating_exact", "rating_within_one", "rating_coverage"


def print_tables(out: Path, cases: Sequence[Case]) -> None:
    runs = {file.parent.name: read_json(file) for file in out.glob(f"*/{FIGURES}")}

    def table(names: Iterable[str], *columns: str) -> None:
        _print(columns, {name: [runs[name].get(key) for key in columns] for name in names if name in runs})

    def differences(pairs: Iterable[tuple[str, str]]) -> None:
        done = [pair for pair in pairs if runs.keys() >= set(pair)]
        _print(
            CITATIONS, {f"{a} minus {b}": [_paired(out / a, out / b, m) for m in CITATIONS] for a, b in done}
        )

    table([*METHODS, *OTHERS], "samples", *CITATIONS, "citations", "image_tokens")
    differences(("emvr", other) for other in (*METHODS, *OTHERS) if other != "emvr")
    runs["constant"] = _best_constant(cases)
    table([*METHODS, "random", "constant"], *RATINGS)
    table([*METHODS, *FREE], "samples", "turns", "malformed_actions", "invented_citations")
    table(POSITIONS, "samples", *CITATIONS)
    table(CHECKED, "samples", *CITATIONS, "unsupported")
    differences((name, "emvr") for name in CHECKED)


def _best_constant(cases: Sequence[Case]) -> dict[str, Any]:
    """Chosen with hindsight, as the rating that is most often within one."""
    guesses = ({case.id: Answer(rating=rating) for case in cases} for rating in open_scale("nbi").ratings)
    figures = (score_answers(cases, answers).figures for answers in guesses)
    return max(figures, key=lambda each: each["rating_within_one"]["value"])


def _paired(run: Path, other: Path, measure: str) -> Figure:
    """On the questions of the first, which may be fewer."""
    before = {each.id: each.scores for each in read_scores(other)}
    own = [each for each in read_scores(run) if measure in each.scores]
    after, groups = [each.scores[measure] for each in own], [each.group for each in own]
    return paired_figure([before[each.id][measure] for each in own], after, groups)


def _print(columns: Sequence[str], rows: dict[str, list[Any]]) -> None:
    if rows:
        print(f"\n| Run | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for name, cells in rows.items():
        print(f"| {name} | {' | '.join(map(_cell, cells))} |")


def _cell(value: Any) -> str:
    if not isinstance(value, dict):
        return "" if value is None else f"{value:,}"
    interval = "" if value["low"] is None else f" ({value['low']:.2f} to {value['high']:.2f})"
    return f"{value['value']:.2f}{interval}"
