"""RefCOCO, RefCOCO+ and RefCOCOg: box the one thing that an expression describes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from sightcheck.core.errors import InputError
from sightcheck.core.pages.samples import Exhibit, write_samples_page
from sightcheck.core.regions import Box, Line, iou
from sightcheck.core.runner_log import Row
from sightcheck.core.samples import GENERATED, Question
from sightcheck.core.scores_log import SampleScore
from sightcheck.evaluation.benchmarks.answerers import count_effort, open_chat, open_trained, run_chat
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.benchmarks.prediction_files import by_id, corners, is_logged, read_prediction_rows
from sightcheck.evaluation.benchmarks.refcoco_cases import Case, draw_cases, read_expressions, read_pictured
from sightcheck.evaluation.benchmarks.refcoco_files import Expression
from sightcheck.evaluation.benchmarks.result import Result, figure_of, figures_by_slice
from sightcheck.models.conversation import Message
from sightcheck.verifier.chat.frames import CHOICES, OUTSIDE, frame_of

if TYPE_CHECKING:
    from sightcheck.evaluation.benchmarks.trained import Trained

TITLE, GENERATED_TITLE = "RefCOCO", "sightcheck generated expressions"
RIGHT_IOU = 0.5
BOXING = ("box", "line")  # the kinds of region that give a box


def evaluate(options: Options, out: Path, cache: Path | None = None) -> Result:
    generated, trained = options.require_data() == GENERATED, open_trained(options, cache)
    if trained and trained.params.region not in BOXING:
        raise InputError(
            f"{trained.folder} was trained with policy.region {trained.params.region}, and gives no boxes."
        )
    with TemporaryDirectory() as pictures:
        cases, source = (draw_cases if generated else read_pictured)(options, Path(pictures))
        setup = {"benchmark": GENERATED_TITLE if generated else TITLE, "data": source}
        rows = _ask_trained(trained, cases, out, setup) if trained else _ask_chat(options, cases, out, setup)
        boxes = {id: Box(*row["box"]) for id, row in rows.items() if row["box"]}
        result = _result([case.expression for case in cases], boxes, options.require_data())
        count_effort(result, list(rows.values()))
        result.count("outside_frame", sum(row.get("outside_frame", 0) for row in rows.values()), OUTSIDE)
        exhibits = (
            _exhibit(case, boxes.get(case.id), rows[case.id]["text"], found.scores)
            for case, found in zip(cases, result.scores, strict=True)
        )
        write_samples_page(out, result.title, exhibits, len(cases))
    result.write(out)
    return result


def score(options: Options, predictions: Path, out: Path | None) -> Result:
    data, rows = options.require_data(), read_prediction_rows(predictions)
    if data == GENERATED:
        with TemporaryDirectory() as pictures:
            drawn, _ = draw_cases(Options(limit=len(rows), seed=options.seed), Path(pictures))
        known = [case.expression for case in drawn]
    else:
        known, _ = read_expressions(options)
    found = by_id(rows, {each.id for each in known}, data)
    boxes, backward = {}, 0
    for id, (place, row) in found.items():
        if "box" not in row:
            raise InputError(f"{place}: no `box`. It is [x0, y0, x1, y1] in pixels, or null.")
        if row["box"] is not None:
            x0, y0, x1, y1 = corners(row["box"], place)
            boxes[id] = Box(x0, y0, x1, y1)
            backward += x1 < x0 or y1 < y0
    if boxes and max(max(box.coordinates) for box in boxes.values()) <= 1:
        raise InputError(f"{predictions}: no box passes 1, so these look like fractions. Give pixels.")
    asked = [each for each in known if each.id in found] if is_logged(rows[0][1]) else known
    result = _result(asked, boxes, data)
    result.count("backward", backward, "boxes end before they start. Give corners, not a width and a height.")
    result.note_coverage(len(found), len(known))
    if out:
        result.write(out)
    return result


def _ask_trained(trained: "Trained", cases: Sequence[Case], out: Path, setup: Row) -> dict[str, Row]:
    """The ground stream marks a false claim's error, and the error in "There is no X" is X."""

    def answer(batch: Sequence[Case]) -> list[Row]:
        things = (re.sub(r"(?i)^(the|an?)\s+|\.$", "", case.expression.text) for case in batch)
        questions = [
            Question((case.picture,), f"There is no {thing} in the picture.", given_false=True)
            for case, thing in zip(batch, things, strict=True)
        ]
        rows = []
        for case, said in zip(batch, trained.policy.answer(questions), strict=True):
            boxes = (each.bounds if isinstance(each, Line) else each for each in said.regions)
            box = next((each for each in boxes if isinstance(each, Box)), None)
            rows.append({"box": case.in_pixels(box), "text": said.text})
        return rows

    return trained.run(cases, answer, out, setup)


def _ask_chat(options: Options, cases: Sequence[Case], out: Path, setup: Row) -> dict[str, Row]:
    model, frame = open_chat(options), frame_of(options.model, options.base_url, options.frame)
    if frame is None:
        raise InputError(f"The coordinates that {options.model} writes its boxes in are not known. {CHOICES}")

    def ask(case: Case) -> Message:
        text = f"Find this in the picture: {case.expression.text}\nReply in JSON with {frame.box_format}."
        return Message("user", [frame.shown(case.picture), text])

    def read(case: Case, text: str) -> Row:
        boxes, foreign = frame.read(text, case.size)
        return {"box": case.in_pixels(next(iter(boxes), None)), "outside_frame": foreign}

    return run_chat(model, cases, ask, read, out, setup | {"frame": asdict(frame)}, options.max_tokens)


def _result(expressions: Sequence[Expression], boxes: Mapping[str, Box], data: str) -> Result:
    generated = data == GENERATED
    title, scores = GENERATED_TITLE if generated else TITLE, []
    for each in expressions:
        overlap = iou(boxes[each.id], each.box) if each.id in boxes else 0.0
        own = {"accuracy": float(overlap >= RIGHT_IOU), "iou": overlap}
        scores.append(SampleScore(title, each.id, each.group, each.split or "all", own))
    figures = {
        "accuracy": figure_of(scores, "accuracy"),
        "iou": figure_of(scores, "iou"),
        "kinds" if generated else "splits": figures_by_slice(scores, "accuracy"),
    }
    result = Result(title, generated, scores, figures)
    if variant := re.search(r"(?i)refcoco[-_]?(?:(\+|plus)|g)(?![a-z])", data):
        result.notes.append(f"By its name, the data is RefCOCO{'+' if variant[1] else 'g'}.")
    result.count("unreadable", len(expressions) - len(boxes), "answers hold no box, and count as wrong.")
    return result


def _exhibit(case: Case, box: Box | None, text: str, scores: Mapping[str, float]) -> Exhibit:
    return Exhibit(
        id=case.id,
        slice=case.expression.split or "all",
        right=bool(scores["accuracy"]),
        pictures=[case.picture],
        question=case.expression.text,
        output=text or (str([round(value) for value in box.coordinates]) if box else ""),
        truth=f"{[round(value) for value in case.expression.box.coordinates]}, IoU {scores['iou']:.2f}",
        predicted=[case.in_fractions(box)] if box else [],
        truths=[case.in_fractions(case.expression.box)],
    )
