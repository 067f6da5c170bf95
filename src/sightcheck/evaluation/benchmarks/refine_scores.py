"""What refinement gained, by a checker's verdicts on each prompt's first and final picture."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sightcheck.core.pages.samples import Exhibit, write_samples_page
from sightcheck.core.scores_log import SampleScore
from sightcheck.core.statistics import Figure, macro_figure, paired_figure
from sightcheck.evaluation.benchmarks.refine_cases import COREBENCH, GENERATED_TITLE, GENEVAL, Case
from sightcheck.evaluation.benchmarks.refine_checkers import Checker
from sightcheck.evaluation.benchmarks.refine_predictions import Attempt
from sightcheck.evaluation.benchmarks.result import Result, figure_of, figures_by_slice

SLICES = {GENERATED_TITLE: "objects", GENEVAL: "tags", COREBENCH: "dimensions"}
# The authors' own summaries, which weigh each tag or dimension equally: each figure's name and measure.
SUMMARIES = {GENEVAL: ("overall", "success"), COREBENCH: ("checklist", "checklist")}
Faults = Mapping[tuple[str, Path], list[str]]  # by case and picture


def find_faults(attempts: Sequence[Attempt], checker: Checker, out: Path) -> Faults:
    shots = {(a.case.id, picture): (a.case, picture) for a in attempts for picture in (a.before, a.picture)}
    return dict(zip(shots, checker.faults(list(shots.values()), out / "checker"), strict=True))


def result_of(
    title: str, attempts: Sequence[Attempt], faults: Faults, missing: Sequence[Case] = ()
) -> Result:
    """`missing` are the prompts without a picture, which count as wrong."""
    scores = [_score(title, attempt, faults) for attempt in attempts]
    wrong = {name: 0.0 for name in scores[0].scores if name not in ("edits", "false_pass")}
    scores += [SampleScore(title, case.id, case.id, case.slice, wrong) for case in missing]
    before, after = ([each.scores[name] for each in scores] for name in ("success_before", "success"))
    edits = figure_of(scores[: len(attempts)], "edits")
    edits["low"] = edits["low"] and max(edits["low"], 0.0)  # a count is never negative
    figures: dict[str, Any] = {
        "success_before": figure_of(scores, "success_before"),
        "success": figure_of(scores, "success"),
        "gain": paired_figure(before, after, [each.group for each in scores]),
        "edits": edits,
    }
    if told := [each for each in scores if "false_pass" in each.scores]:
        figures["false_pass"] = figure_of(told, "false_pass")
    if title in SUMMARIES:
        name, measure = SUMMARIES[title]
        figures |= {name + when: _mean_of_slices(scores, measure + when) for when in ("_before", "")}
    measures = ["success_before", "success", *["checklist_before", "checklist"] * (title == COREBENCH)]
    by_measure = {measure: figures_by_slice(scores, measure) for measure in measures}
    figures[SLICES[title]] = {
        slice: {measure: by_measure[measure][slice] for measure in measures}
        for slice in by_measure["success"]
    }
    result = Result(title, title == GENERATED_TITLE, scores, figures)
    spoilt = sum(old > new for old, new in zip(before, after, strict=True))
    result.count("spoilt", spoilt, "pictures were right at first, and wrong in the end.")
    return result


def write_page(out: Path, title: str, attempts: Sequence[Attempt], faults: Faults) -> None:
    write_samples_page(out, title, (_exhibit(each, faults, out) for each in attempts), len(attempts))


def _score(title: str, attempt: Attempt, faults: Faults) -> SampleScore:
    case = attempt.case
    before, after = faults[case.id, attempt.before], faults[case.id, attempt.picture]
    # `compare` leads with the first.
    own = {"success": float(not after), "success_before": float(not before), "edits": float(attempt.edits)}
    if attempt.passed is not None:
        own["false_pass"] = float(attempt.passed and bool(after))
    if title == COREBENCH:
        own["checklist"], own["checklist_before"] = (
            1 - len(no) / len(case.questions) for no in (after, before)
        )
    return SampleScore(title, attempt.id, case.id, case.slice, own)


def _mean_of_slices(scores: Sequence[SampleScore], measure: str) -> Figure:
    return macro_figure(
        *zip(*((each.scores[measure], each.group, each.slice) for each in scores), strict=True)
    )


def _exhibit(attempt: Attempt, faults: Faults, out: Path) -> Exhibit:
    before, after = (faults[attempt.case.id, picture] for picture in (attempt.before, attempt.picture))
    said = {True: " The loop said that it passed.", False: " The loop said that it did not pass.", None: ""}
    return Exhibit(
        id=attempt.id,
        slice=attempt.case.slice,
        right=not after,
        pictures=list(dict.fromkeys([attempt.before, attempt.picture])),
        question=attempt.case.text,
        output=f"Edits: {attempt.edits}.{said[attempt.passed]}",
        truth=f"At first: {' '.join(before) or 'Right.'}\nIn the end: {' '.join(after) or 'Right.'}",
        details=Path(os.path.relpath(attempt.page, out)) if attempt.page and attempt.page.is_file() else None,
    )
