"""Inspection: answers, ratings and cited photos, against an inspector's."""

import re
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from sightcheck.core.pages.samples import Exhibit, write_samples_page
from sightcheck.core.runner_log import SAMPLES, Row
from sightcheck.core.samples import GENERATED
from sightcheck.evaluation.benchmarks.inspection_answers import Answer, read_answer
from sightcheck.evaluation.benchmarks.inspection_cases import Case
from sightcheck.evaluation.benchmarks.inspection_data import load_cases
from sightcheck.evaluation.benchmarks.inspection_judge import judge_answers, require_photos
from sightcheck.evaluation.benchmarks.inspection_running import (
    add_effort,
    check_request,
    run_questions,
    write_reports,
)
from sightcheck.evaluation.benchmarks.inspection_scores import score_answers, title_of
from sightcheck.evaluation.benchmarks.kept_answers import scoring_folder
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.benchmarks.prediction_files import Placed, by_id, is_logged, read_prediction_rows
from sightcheck.evaluation.benchmarks.result import Result
from sightcheck.inspection.inspector import open_inspection_model
from sightcheck.inspection.scales import Scale, open_scale

JUDGED = "judge"  # the folder of a judge's answers


def evaluate(options: Options, out: Path, cache: Path | None = None) -> Result:
    """The models keep their own picture features, so `cache` is not used."""
    check_request(options)
    scale = open_scale(options.scale or "nbi")
    known = load_cases(options, scale, out, options.limit)
    require_photos(cases := known[: options.limit])
    # Generated questions go by their seed, so that a higher limit resumes.
    asked = [] if options.data == GENERATED else [(c.id, c.bridge.name, c.question) for c in known]
    setup = {"benchmark": title_of(cases), "data": sha256(ascii(asked).encode()).hexdigest()[:32]}
    rows = run_questions(cases, options, scale, out, setup)
    answers = _answers(cases, {id: (f"{out / SAMPLES}, sample {id}", row) for id, row in rows.items()})
    result = _scored(cases, answers, options, scale, out)
    add_effort(result, list(rows.values()))
    result.note_coverage(len(cases), len(known))
    reports = write_reports(cases, out)
    result.about["reports"] = [page.as_posix() for page in reports.values()]
    _write(out, result, cases, answers, reports)
    return result


def score(options: Options, predictions: Path, out: Path | None) -> Result:
    data, rows = options.require_data(), read_prediction_rows(predictions)
    scale = open_scale(options.scale or "nbi")
    numbers = [int(id) for _, row in rows if re.fullmatch("[0-9]{1,9}", id := str(row.get("id")))]
    with TemporaryDirectory() as scratch:
        known = load_cases(options, scale, Path(scratch), max(numbers, default=1))
        placed, logged = by_id(rows, {case.id for case in known}, data), is_logged(rows[0][1])
        cases = [case for case in known if case.id in placed or not logged]
        answers = _answers(cases, placed)
        result = _scored(cases, answers, options, scale, scoring_folder(predictions, out))
        if logged:
            add_effort(result, [row for _, row in rows])
        result.note_coverage(len(placed), len(known))
        if out:
            _write(out, result, cases, answers, {})
    return result


def _answers(cases: Sequence[Case], placed: Mapping[str, Placed]) -> dict[str, Answer]:
    bridges = {case.id: case.bridge for case in cases}
    return {id: read_answer(row, bridges[id], place) for id, (place, row) in placed.items()}


def _scored(
    cases: Sequence[Case], answers: Mapping[str, Answer], options: Options, scale: Scale, out: Path
) -> Result:
    if not options.judge:
        return score_answers(cases, answers, scale)
    require_photos([case for case in cases if case.id in answers and answers[case.id].citations])
    judge = open_inspection_model(
        options.judge, options.judge_url, options.concurrency, role="judge", timeout=options.timeout
    )
    judged = judge_answers(judge, cases, answers, out / JUDGED, options.max_tokens)
    result = score_answers(cases, answers, scale, judged)
    result.about["judge"] = options.judge
    result.notes.append(
        f"The judge {options.judge} gave correctness and citation relevance, under this project's own "
        "prompts. They compare only with those of the same judge."
    )
    return result


def _write(
    out: Path, result: Result, cases: Sequence[Case], answers: Mapping[str, Answer], pages: Mapping[str, Path]
) -> None:
    def exhibit(case: Case, scores: Row) -> Exhibit:
        given, photos = answers.get(case.id, Answer()), case.bridge.photos
        return Exhibit(
            id=case.id,
            slice=case.type,
            right=bool(scores.get("rating_within_one", 1) and scores.get("citation_recall", 1)),
            pictures=[photos[name] for name in given.citations if name in photos],
            question=case.question,
            output=_in_words(given),
            truth=_in_words(case.truth),
            details=pages.get(case.bridge.name),
        )

    shown = (exhibit(case, dict(each.scores)) for case, each in zip(cases, result.scores, strict=True))
    result.write(out)
    write_samples_page(out, result.title, shown, len(cases))


def _in_words(answer: Answer) -> str:
    rating = "none" if answer.rating is None else answer.rating
    return f"{answer.text}\nRating: {rating}\nPhotos: {', '.join(answer.citations) or 'none'}".strip()
