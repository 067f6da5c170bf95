"""One run of a flow: it has the workspace to itself, makes each step a task, and leaves a summary."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar
from uuid import UUID

from prefect import State, get_client, get_run_logger, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.exceptions import ObjectNotFound
from prefect.runtime import flow_run
from prefect.states import Crashed

from sightcheck.cli.flows.secrecy import without_secrets
from sightcheck.cli.pipeline.locks import alone
from sightcheck.cli.workspace import require_pipeline
from sightcheck.core import paths
from sightcheck.core.columns import aligned
from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.files import write_text
from sightcheck.core.safe_text import inert

T = TypeVar("T")
Summary = dict[str, str]  # what each step has to say, in order
_notes: list[str] = []  # of the step in hand


def note(text: str) -> None:
    """From a step, for the log and the summary."""
    _notes.append(without_secrets(text))
    log(text)


def log(text: str) -> None:
    get_run_logger().info("%s", inert(without_secrets(text)))


@dataclass
class Run:
    retries: int
    retry_seconds: float
    summary: Summary = field(default_factory=dict)

    def task(self, step: Callable[..., T], *arguments: object, name: str = "", retry: bool = True) -> T:
        """Bad input is never retried, since it would be the same."""
        name = name or step.__name__.replace("_", " ")

        @task(
            name=re.sub(r"[/%&><]", " ", name),  # which Prefect forbids
            cache_policy=NO_CACHE,  # DVC's cache is the only one
            persist_result=False,
            retries=self.retries if retry else 0,
            retry_delay_seconds=self.retry_seconds,
            retry_condition_fn=_may_pass,
        )
        def attempt() -> T:
            try:
                return step(*arguments)
            except Exception as error:
                raise _fit_to_show(error, name) from None

        _notes.clear()
        try:
            return attempt()
        finally:
            if _notes:
                self.summary[name] = "\n".join(_notes)


@contextmanager
def running(retries: int, retry_seconds: float) -> Iterator[Run]:
    for name in ("prefect.task_runs", "prefect.flow_runs"):
        logging.getLogger(name).addFilter(_drop_traceback)
    run, outcome = Run(retries, retry_seconds), "Stopped before its end."
    try:
        require_pipeline()
        with alone():
            _close_abandoned()
            write_text(paths.FLOW_AT_WORK, str(flow_run.id))
            try:
                yield run
            finally:
                paths.FLOW_AT_WORK.unlink()
        outcome = "Done." if run.summary else "Nothing was new."
    except Exception as error:
        outcome = without_secrets(f"Failed: {error}")
        raise
    finally:
        run.summary["outcome"] = outcome
        # As a code block, in which no name or message can become a link, a picture or HTML.
        block = "".join(f"    {line}\n" for line in inert(as_text(run.summary)).splitlines())
        key = re.sub(r"[^a-z0-9]+", "-", f"{flow_run.flow_name}-summary".lower())
        create_markdown_artifact(block, key)


def as_text(summary: Summary) -> str:
    rows = [
        [name * (not number), line]
        for name, text in summary.items()
        for number, line in enumerate(text.splitlines())
    ]
    return "\n".join(aligned(rows))


def _close_abandoned() -> None:
    """A run that is killed outright cannot say so, and Prefect would show it as running for good."""
    with suppress(FileNotFoundError, ValueError, ObjectNotFound), get_client(sync_client=True) as client:
        former = client.read_flow_run(UUID(paths.FLOW_AT_WORK.read_text("utf-8")))
        if former.state and not former.state.is_final() and str(former.id) != flow_run.id:
            client.set_flow_run_state(former.id, Crashed(message="Its process was killed."), force=True)


def _fit_to_show(error: Exception, step: str) -> SightcheckError:
    """Prefect stores the message. DVC passes on the errors of its storage clients, which have many types."""
    cause = str(error) if isinstance(error, SightcheckError) else f"{step}: {type(error).__name__}: {error}"
    _notes.append("Failed.")
    return (InputError if isinstance(error, InputError) else SightcheckError)(without_secrets(cause))


def _may_pass(_task: Any, _task_run: Any, state: State[Any]) -> bool:
    return not isinstance(state.data, InputError)


def _drop_traceback(record: logging.LogRecord) -> bool:
    if record.exc_info and isinstance(record.exc_info[1], SightcheckError):
        record.exc_info = None
    return True
