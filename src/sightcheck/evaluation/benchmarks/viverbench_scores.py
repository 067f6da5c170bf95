"""ViVerBench's figures: by the official rule, and with a judge of the explanations."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from sightcheck.core.errors import InputError
from sightcheck.core.pages.samples import Exhibit, write_samples_page
from sightcheck.core.runner_log import Row
from sightcheck.core.scores_log import SampleScore
from sightcheck.core.statistics import format_number, macro_figure
from sightcheck.evaluation.benchmarks.kept_answers import kept_answers
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.benchmarks.result import Result, figure_of, figures_by_slice
from sightcheck.evaluation.benchmarks.viverbench_rows import Case
from sightcheck.evaluation.benchmarks.viverbench_rule import (
    TASKS,
    explanation_in,
)
from sightcheck.verifier.chat.replies import verdict_in, with_think_tags

TITLE = "ViVerBench"
AGREES = 0.5


def title_of(cases: Sequence[Case]) -> str:
    titles = sorted({case.columns.get("suite") or TITLE for case in cases})
    if len(titles) > 1:
        raise InputError(f"The rows are of {' and '.join(titles)}. Keep each in a folder of its own.")
    return titles[0]


def result_of(cases: Sequence[Case], outputs: Sequence[str | None], options: Options, out: Path) -> Result:
    title, everything = (
        title_of(cases),
        [(case, text or "") for case, text in zip(cases, outputs, strict=True)],
    )
    pairs = [(case, text) for case, text in everything if case.columns["task"] in TASKS] or everything
    explained = _judge(pairs, options, out / "judge") if options.judge else {}
    scores = []
    for case, text in pairs:
        own = {"accuracy": float(verdict_in(text) == case.columns["answer"])}
        if options.judge:
            own["judged"] = own["accuracy"] * (case.columns["answer"] or explained.get(case.id, False))
        scores.append(SampleScore(title, case.id, case.group, case.columns["task"], own))
    figures = _figures(scores, "accuracy") | ({"judged": _figures(scores, "judged")} if options.judge else {})
    result = Result(title, title != TITLE, scores, figures)

    if not result.generated and (present := len(figures["tasks"].keys() & TASKS)) < len(TASKS):
        official = sum(figures["tasks"][task]["value"] for task in TASKS if task in figures["tasks"]) / len(
            TASKS
        )
        result.notes.append(
            f"Only {present} of the {len(TASKS)} tasks are here, and overall is the mean of those present. "
            f"The official script counts an absent task as 0, and gives {format_number(official)}."
        )
    if foreign := [
        case.columns["task"] for case, _ in everything if case.columns["task"] not in figures["tasks"]
    ]:
        result.notes.append(
            f"As in the official script, {len(foreign):,} rows of other tasks are left out: {foreign[0]!r}."
        )
    unreadable = sum(verdict_in(text) is None for _, text in pairs)
    result.count("unreadable", unreadable, "outputs hold no verdict that the rule reads, and count as wrong.")
    misread = sum(verdict_in(text) != verdict_in(with_think_tags(text)) for _, text in pairs)
    result.count(
        "read_in_thinking", misread, "verdicts come from inside <thinking>, as the official rule has it."
    )
    return result


def write_page(out: Path, cases: Sequence[Case], outputs: Sequence[str | None]) -> None:
    exhibits = (
        Exhibit(
            id=case.id,
            slice=case.columns["task"],
            right=verdict_in(output or "") == case.columns["answer"],
            pictures=case.pictures,
            question=case.claim,
            output=output or "",
            truth="True." if case.columns["answer"] else f"False. {case.columns.get('explanation', '')}",
        )
        for case, output in zip(cases, outputs, strict=True)
    )
    write_samples_page(out, title_of(cases), exhibits, len(cases))


def _figures(scores: Sequence[SampleScore], measure: str) -> dict[str, Any]:
    values, groups, tasks = zip(*((s.scores[measure], s.group, s.slice) for s in scores), strict=True)
    return {
        "overall": macro_figure(values, groups, tasks),
        "micro": figure_of(scores, measure),
        "tasks": figures_by_slice(scores, measure),
    }


@dataclass(frozen=True)
class _Dispute:
    claim: str
    truth: str
    given: str

    @property
    def id(self) -> str:
        """By content, so that the judge's folder serves whatever the predictions become."""
        return sha256(ascii(astuple(self)).encode()).hexdigest()[:32]


def _judge(pairs: Sequence[tuple[Case, str]], options: Options, out: Path) -> dict[str, bool]:
    """Whether each right "false" gives the right reason. One that gives no reason is not asked about."""
    from sightcheck.models.explanation_judge import Explained, open_judge  # imports torch

    disputes = {
        case.id: _Dispute(case.claim, case.columns.get("explanation", ""), explanation_in(text))
        for case, text in pairs
        if not case.columns["answer"] and verdict_in(text) is False and explanation_in(text)
    }
    if bare := [id for id, dispute in disputes.items() if not dispute.truth.strip()]:
        raise InputError(f"The false row {bare[0]} has no `explanation` for --judge to compare with.")
    assert options.judge
    judge = open_judge(options.judge, options.judge_url, options.concurrency)

    def answer(batch: Sequence[_Dispute]) -> list[Row]:
        found = judge.agreement([Explained(*astuple(dispute)) for dispute in batch])
        return [vars(dispute) | {"agreement": value} for dispute, value in zip(batch, found, strict=True)]

    pace = judge.batch_size, judge.concurrency
    rows = kept_answers([*disputes.values()], answer, out, judge.identity, *pace, "judge", of="explanations")
    return {id: rows[dispute.id]["agreement"] >= AGREES for id, dispute in disputes.items()}
