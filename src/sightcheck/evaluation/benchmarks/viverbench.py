"""ViVerBench: is a statement true of some pictures? Sixteen tasks, and the mean of their accuracies."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from sightcheck.core.errors import InputError
from sightcheck.core.files import digest_of, write_text
from sightcheck.core.progress import say
from sightcheck.core.reading.values import brief
from sightcheck.core.runner_log import Row
from sightcheck.core.samples import GENERATED, Question
from sightcheck.evaluation.benchmarks.answerers import count_effort, open_chat, open_trained, run_chat
from sightcheck.evaluation.benchmarks.kept_answers import scoring_folder
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.benchmarks.prediction_files import read_prediction_rows
from sightcheck.evaluation.benchmarks.result import PREDICTIONS, Result
from sightcheck.evaluation.benchmarks.tables import locate, parquet_files
from sightcheck.evaluation.benchmarks.viverbench_rows import (
    Case,
    answer_of,
    cases_of,
    draw_cases,
    matched,
    read_cases,
    read_pictured,
)
from sightcheck.evaluation.benchmarks.viverbench_scores import result_of, title_of, write_page
from sightcheck.models.conversation import Message
from sightcheck.verifier.chat.replies import with_think_tags

if TYPE_CHECKING:
    from sightcheck.evaluation.benchmarks.trained import Trained

THINK_FIRST = "Reason first, between <{0}> and </{0}>, and give your answer after that."


def evaluate(options: Options, out: Path, cache: Path | None = None) -> Result:
    data, trained = options.require_data(), open_trained(options, cache)
    with TemporaryDirectory() as pictures:
        if data == GENERATED:
            cases, source = draw_cases(options.limit, options.seed, Path(pictures)), f"seed {options.seed}"
        else:
            files = parquet_files(locate(data))
            cases, source = read_pictured(files, options.limit, Path(pictures)), digest_of(files)
        setup = {"benchmark": title_of(cases), "data": source}
        answered = (
            _ask_trained(trained, cases, out, setup) if trained else _ask_chat(options, cases, out, setup)
        )
        outputs = [answered[case.id]["output"] for case in cases]
        # In ASCII, since a model's text may hold half of a character.
        write_text(out / PREDICTIONS, json.dumps(list(map(Case.predicted, cases, outputs)), indent=2) + "\n")
        result = result_of(cases, outputs, options, out)
        count_effort(result, list(answered.values()))
        write_page(out, cases, outputs)
    result.write(out)
    return result


def score(options: Options, predictions: Path, out: Path | None) -> Result:
    rows = read_prediction_rows(predictions)
    if not any("output" in row for _, row in rows):
        raise InputError(f"{predictions}: no row has `output`, the model's text in ViVerBench's predictions.")
    outputs = [_output(row.get("output"), place) for place, row in rows]
    # Predictions on the generated suite always carry their answers.
    if not options.data or options.data == GENERATED:
        cases = known = cases_of(rows)
    else:
        known = read_cases(parquet_files(locate(options.data)))
        cases = matched(rows, known, options.data)
    result = result_of(cases, outputs, options, scoring_folder(predictions, out))
    result.note_coverage(len(cases), len(known))
    changed = (
        answer_of(row, place) not in (None, case.columns["answer"])
        for (place, row), case in zip(rows, cases, strict=True)
    )
    result.count("corrected", sum(changed), "true answers differ from the data's, which were used.")
    if out:
        result.write(out)
        write_page(out, cases, outputs)
    return result


def _ask_trained(trained: "Trained", cases: Sequence[Case], out: Path, setup: Row) -> dict[str, Row]:
    def answer(batch: Sequence[Case]) -> list[Row]:
        verdicts = trained.judge([Question(case.pictures, case.claim.strip()) for case in batch])
        return [
            case.predicted(json.dumps({"answer": said.ok, "explanation": said.explanation}))
            | {"fallback": said.notice is not None}
            if said.readable
            else case.predicted(None) | {"fallback": False}
            for case, said in zip(batch, verdicts, strict=True)
        ]

    return trained.run(cases, answer, out, setup)


def _ask_chat(options: Options, cases: Sequence[Case], out: Path, setup: Row) -> dict[str, Row]:
    instruction = _instruction(options)

    def ask(case: Case) -> Message:
        question = case.columns.get("question", case.claim)
        return Message("user", [*case.pictures, f"{question} {instruction}" if instruction else question])

    def read(case: Case, text: str) -> Row:
        return case.predicted(with_think_tags(text))

    setup = setup | {"instruction": instruction}
    return run_chat(open_chat(options), cases, ask, read, out, setup, options.max_tokens)


def _instruction(options: Options) -> str:
    """The released OmniVerifier models were trained to think first, each inside its own tag."""
    if options.instruction is not None:
        return options.instruction
    if not (name := re.search(r"omniverifier([-_]m1)?[^/]*/?$", options.model or "", re.IGNORECASE)):
        return ""
    instruction = THINK_FIRST.format("thinking" if name[1] else "think")
    say(f"Each question ends with: {instruction} --instruction changes that.")
    return instruction


def _output(output: object, place: str) -> str | None:
    first = next(iter(output), None) if isinstance(output, list) else output
    if first is not None and not isinstance(first, str):
        raise InputError(f"{place}: output is {brief(output)}. It should be text, a list of texts, or null.")
    return first
