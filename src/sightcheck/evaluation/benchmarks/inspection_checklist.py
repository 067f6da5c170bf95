"""How far a data set is an Inspection EQA benchmark, by the paper's four points."""

from collections.abc import Sequence
from typing import Any

from sightcheck.core.errors import InputError
from sightcheck.core.scores_log import SampleScore
from sightcheck.evaluation.benchmarks.inspection_cases import Case
from sightcheck.evaluation.benchmarks.inspection_scores import (
    GENERATED_TITLE,
    count_missing_references,
    place_on,
    title_of,
)
from sightcheck.evaluation.benchmarks.result import Result, figure_of
from sightcheck.inspection.scales import Scale

UNMEASURED = "The fourth point, a judge's agreement with people, needs --run and --people."


def checklist(cases: Sequence[Case], scale: Scale, agreement: dict[str, Any] | None = None) -> Result:
    """A reference photo counts only if its file is there."""
    scores = []
    for case in cases:
        views = len(case.bridge.photos.keys() & case.truth.citations)
        rated = place_on(scale, case.truth) is not None
        own = {"multi_view": float(views > 1), "rated": float(rated), "referenced": float(views > 0)}
        scores.append(SampleScore("", case.id, case.bridge.name, case.type, own))
    figures = {point: figure_of(scores, point) for point in scores[0].scores}
    result = Result("Inspection EQA checklist", title_of(cases) == GENERATED_TITLE, scores, figures)
    result.notes.append("multi_view is an upper bound: it counts the questions with two or more references.")
    if agreement:
        figures["agreement"] = agreement["spearman"]
    result.notes += agreement["notes"] if agreement else [UNMEASURED]
    count_missing_references(result, cases)
    return result


def require_same_questions(cases: Sequence[Case], run: Sequence[SampleScore], name: str) -> None:
    bridges = {case.id: case.bridge.name for case in cases}
    if stranger := next((each for each in run if bridges.get(each.id) != each.group), None):
        raise InputError(f"--run {name}: its sample {stranger.id} is not a question of this data set.")
