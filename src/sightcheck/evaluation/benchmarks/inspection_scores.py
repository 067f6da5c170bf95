"""The figures of an inspection benchmark. Questions about one structure are resampled together."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from sightcheck.core.reading.values import brief
from sightcheck.core.scores_log import SampleScore
from sightcheck.evaluation.benchmarks.inspection_answers import Answer
from sightcheck.evaluation.benchmarks.inspection_cases import Case
from sightcheck.evaluation.benchmarks.result import Result, figures_by_measure
from sightcheck.inspection.scales import Scale, open_scale
from sightcheck.inspection.world import is_generated

TITLE, GENERATED_TITLE = "BridgeEQA", "sightcheck generated inspections"
# A question has only the measures that its truth allows. `compare` leads with the first.
MEASURES = (
    *("citation_precision", "citation_recall", "rating_exact", "rating_within_one", "rating_coverage"),
    *("rating_exact_when_given", "rating_within_one_when_given", "correctness", "citation_relevance"),
)
Judged = Mapping[str, Mapping[str, float]]  # a judge's measures, by question


def score_answers(
    cases: Sequence[Case],
    answers: Mapping[str, Answer],
    scale: Scale | None = None,
    judged: Judged | None = None,
) -> Result:
    """A question without an answer is wrong. The default scale is the NBI's."""
    scale, title = scale or open_scale("nbi"), title_of(cases)
    pairs = [(case, answers.get(case.id, Answer())) for case in cases]
    scores = []
    for case, answer in pairs:
        own = _citation_scores(case.truth, answer) | _rating_scores(case.truth, answer, scale)
        own |= judged[case.id] if judged else {}
        scores.append(SampleScore(title, case.id, case.bridge.name, case.type, own))
    figures: dict[str, Any] = dict(figures_by_measure(scores, MEASURES))
    figures["types"] = {
        kind: figures_by_measure([each for each in scores if each.slice == kind], MEASURES)
        for kind in sorted({each.slice for each in scores})
    }
    result = Result(title, title == GENERATED_TITLE, scores, figures)
    _count(result, pairs, scale)
    count_missing_references(result, cases)
    if not all(case.given_type for case in cases):
        result.notes.append("The data gives no question types, so these are derived from the wording.")
    return result


def title_of(cases: Sequence[Case]) -> str:
    return GENERATED_TITLE if is_generated(cases[0].bridge.folder.parent) else TITLE


def invented(case: Case, answer: Answer) -> list[str]:
    """Citations of photos that do not exist. Without the bridge's folder, none is known."""
    real = case.bridge.photos.keys() | case.truth.citations
    return [name for name in answer.citations if name not in real] if case.bridge.photos else []


def _citation_scores(truth: Answer, answer: Answer) -> dict[str, float]:
    references, cited = set(truth.citations), set(answer.citations)
    if not references:
        return {}
    right = len(cited & references)
    return {"citation_precision": right / max(len(cited), 1), "citation_recall": right / len(references)}


def _rating_scores(truth: Answer, answer: Answer, scale: Scale) -> dict[str, float]:
    if truth.rating is None:
        return {}
    if answer.rating is None:
        return {"rating_exact": 0.0, "rating_within_one": 0.0, "rating_coverage": 0.0}
    given, true = place_on(scale, answer), place_on(scale, truth)
    steps = math.inf if given is None or true is None else abs(given - true)
    own = {"rating_exact": float(steps == 0), "rating_within_one": float(steps <= 1)}
    # The authors' figures leave out the questions that got no rating, which rewards abstaining.
    return own | {"rating_coverage": 1.0} | {f"{name}_when_given": value for name, value in own.items()}


def place_on(scale: Scale, answer: Answer) -> int | None:
    """Among the scale's ratings, so that letter grades have neighbours too."""
    ratings, given = [str(each).casefold() for each in scale.ratings], str(answer.rating).casefold()
    return ratings.index(given) if answer.rating is not None and given in ratings else None


def _count(result: Result, pairs: Sequence[tuple[Case, Answer]], scale: Scale) -> None:
    result.counts["citations"] = sum(len(set(answer.citations)) for _, answer in pairs)
    made_up = [name for case, answer in pairs for name in invented(case, answer)]
    result.counts["invented_citations"] = len(made_up)
    if made_up:
        result.notes.append(f"{len(made_up):,} citations name no photo, such as {made_up[0]!r}.")
    unrated = sum(case.truth.rating is not None and answer.rating is None for case, answer in pairs)
    note = "questions need a rating and got none. They are wrong, but the authors' `when_given` drop them."
    result.count("missing_ratings", unrated, note)
    odd = [each.rating for _, each in pairs if each.rating is not None and place_on(scale, each) is None]
    note = f"ratings are wrong because {scale.name} lacks them, such as {brief(odd and odd[0])}."
    result.count("off_scale", len(odd), note)


def count_missing_references(result: Result, cases: Sequence[Case]) -> None:
    lost = sum(not case.bridge.photos.keys() >= set(case.truth.citations) for case in cases)
    result.count("missing_references", lost, "questions have a reference photo whose file is not there.")
