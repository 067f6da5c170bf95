"""Ask each question, and word the answers for a terminal."""

from collections.abc import Sequence

from sightcheck.cli.inspect_questions import Asked
from sightcheck.core.errors import SampleError
from sightcheck.core.progress import say
from sightcheck.core.threads import as_finished
from sightcheck.inspection.inspector import Inspector
from sightcheck.inspection.page import standing
from sightcheck.inspection.trace import Trace, Turn


def ask_all(inspector: Inspector, questions: Sequence[Asked], earlier: Sequence[Trace]) -> list[Trace]:
    """In order. A question that fails does not hold up the others, unless they would fail too."""
    keys = [(one.id, inspector.setup(one.text).question) for one in questions]
    numbers = {(trace.id, trace.setup.question): trace.number for trace in earlier}
    for key in keys:
        numbers.setdefault(key, len(numbers))
    distinct = list(dict.fromkeys(keys))
    answered = {(trace.id, trace.setup.question) for trace in earlier if trace.status == "answered"}
    if kept := len(answered.intersection(distinct)):
        say(f"Already answered: {kept:,} of {len(distinct):,}.")

    def ask(key: tuple[str | None, str]) -> Trace | SampleError:
        on_turn = _tell_turn if len(distinct) == 1 else None
        try:
            return inspector.ask(key[1], id=key[0], number=numbers[key], on_turn=on_turn)
        except SampleError as error:
            if error.stops_run:
                raise
            return error

    at_once = min(len(distinct), inspector.model.batch_size * inspector.model.concurrency)
    traces, errors = {}, []
    for done, outcome in enumerate(as_finished(ask, distinct, at_once), start=1):
        if isinstance(outcome, SampleError):
            errors.append(outcome)
            say(f"Failed, {done} of {len(distinct)}: {outcome}")
            continue
        traces[key := (outcome.id, outcome.setup.question)] = outcome
        if len(distinct) > 1 and key not in answered:
            say(f"Done, {done} of {len(distinct)}: {outcome.setup.question}")
    if errors:
        raise SampleError(f"{len(errors):,} of {len(distinct):,} questions failed. {errors[0]}")
    return [traces[key] for key in keys]


def told(trace: Trace) -> list[str]:
    if trace.status != "answered":
        return [standing(trace)]
    rating = "none" if trace.rating is None else f"{trace.rating}, {trace.meaning}"
    disputed = [name for name, check in trace.checks.items() if not check.ok]
    return [
        f"Answer: {trace.answer}",
        f"Rating: {rating} ({trace.scale.name})",
        *(f"Photo:  {name}{' (disputed)' * (name in disputed)}" for name in trace.citations),
        standing(trace),
        *(f"Note:   {notice}" for notice in trace.notices),
    ]


def _tell_turn(turn: Turn) -> None:
    say(f"Turn {turn.number}: {turn.action or 'no legal action'} {', '.join(turn.photos)}".strip())
