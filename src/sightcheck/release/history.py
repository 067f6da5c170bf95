"""Every move of the champion, as a log that the alias follows.

MLflow cannot compare and swap an alias, but it writes a run's parameter only once. So move N is the
parameter `move.N` of one run, and of two processes that make it at once, on any machines, one fails.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal
from uuid import uuid4

import mlflow
from pydantic import BaseModel, ValidationError

from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.model_names import registered_model
from sightcheck.core.progress import say
from sightcheck.core.tracking import naming_failures
from sightcheck.release.registry import ALIAS, versions

Action = Literal["promoted", "forced", "rolled back", "moved by hand"]
AT_WORK = "at_work."  # a tag of this run for each process that may be about to write the alias
ABANDONED_SECONDS = 600
MOST_REASON_CHARACTERS = 900  # MLflow cuts a long parameter short, which would break its JSON


class Move(BaseModel, frozen=True):
    format_version: Literal[1] = 1
    action: Action
    version: int  # the champion after it
    previous: int | None
    reason: str
    time: str
    id: str  # MLflow takes the same value twice without a word, so no two moves may be equal


@dataclass(frozen=True)
class History:
    name: str
    moves: tuple[Move, ...] = ()
    existing: frozenset[int] = frozenset()  # the versions that nobody has deleted

    @property
    def champions(self) -> list[int]:
        """The champion last, and before it those that rollbacks would restore."""
        line: list[int] = []
        for move in self.moves:
            if move.action == "rolled back":
                line.pop()
                while line[-1] != move.version:  # the rollback passed over deleted versions
                    line.pop()
            else:
                line.append(move.version)
        return [number for number in line if number in self.existing]

    @property
    def champion(self) -> int | None:
        return next(reversed(self.champions), None)

    def withdrawn(self, number: int) -> bool:
        """Whether a person or a failed check took the title from this version, when it last held it."""
        ends = [move.action for move in self.moves if move.previous == number]
        return number != self.champion and ends[-1:] in (["rolled back"], ["moved by hand"])


@naming_failures()
def read_history(name: str) -> History:
    """With the alias and the log brought to agree."""
    while model := registered_model(name):
        run = _find_run(model)  # before the alias, so that a move between the two reads fails the append
        history, alias = _history(name, run), _alias(name)
        if (run and _at_work(run)) or (alias is None and history.champion):
            with _aliasing(name, run.info.run_id):
                return history
        if alias is None or alias == history.champion:
            return history
        if append(history, "moved by hand", alias, "The alias was set outside sightcheck."):
            say(f"Someone moved @{ALIAS} to version {alias} in MLflow. The history now holds that move.")
    return History(name)


@naming_failures()
def append(history: History, action: Action, version: int, reason: str) -> bool:
    """Make `version` the champion. False, with nothing done, if there has been a move since `history`."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    move = Move(
        action=action,
        version=version,
        previous=history.champion,
        reason=reason[:MOST_REASON_CHARACTERS],
        time=now,
        id=uuid4().hex,
    )
    model, key = registered_model(history.name), f"move.{len(history.moves) + 1}"
    run_id = (_find_run(model) or _make_run(model)).info.run_id
    with _aliasing(history.name, run_id):
        try:
            mlflow.MlflowClient().log_param(run_id, key, move.model_dump_json())
        except mlflow.MlflowException:
            if (written := mlflow.get_run(run_id).data.params.get(key)) is None:
                raise
            return written == move.model_dump_json()
    return True


@contextmanager
def _aliasing(name: str, run_id: str) -> Iterator[None]:
    """End with the alias where the log says. The tag tells a crash on the way from a move by hand."""
    client, own = mlflow.MlflowClient(), AT_WORK + uuid4().hex
    client.set_tag(run_id, own, int(time.time()))
    yield
    # Another move may come between the read and the write, so read again after it.
    while (due := _history(name, run := client.get_run(run_id)).champion) and due != _alias(name):
        client.set_registered_model_alias(name, ALIAS, str(due))
    for tag, began in _at_work(run).items():
        if tag == own or time.time() - began > ABANDONED_SECONDS:
            with suppress(mlflow.MlflowException):  # another process has deleted it
                client.delete_tag(run_id, tag)


def _at_work(run: Any) -> dict[str, int]:
    return {tag: int(began) for tag, began in run.data.tags.items() if tag.startswith(AT_WORK)}


def _alias(name: str) -> int | None:
    number = registered_model(name).aliases.get(ALIAS)
    return int(number) if number else None


def _history(name: str, run: Any) -> History:
    logged = run.data.params if run else {}
    try:
        moves = tuple(Move.model_validate_json(logged[f"move.{at + 1}"]) for at in range(len(logged)))
    except (KeyError, ValidationError):
        raise InputError(f"The history of {name} is damaged, or written by a newer sightcheck.") from None
    return History(name, moves, frozenset(version.number for version in versions(name)))


def _title(model: Any) -> str:
    # A model that is deleted and registered again numbers its versions afresh.
    return f"{model.name} releases {model.creation_timestamp}"


def _find_run(model: Any) -> Any:
    client = mlflow.MlflowClient()
    experiment = client.get_experiment_by_name(_title(model))
    if experiment is None:
        return None
    runs = client.search_runs([experiment.experiment_id], "run_name = 'history'")
    if not runs:
        raise SightcheckError(
            f"The run `history` of MLflow's experiment `{experiment.name}` was deleted. Restore it, or "
            "rename that experiment to start a new history."
        )
    return runs[0]


def _make_run(model: Any) -> Any:
    """Experiments' names are unique, so of several processes only one can give its own the title."""
    client = mlflow.MlflowClient()
    draft = client.create_experiment(f"draft {uuid4().hex}")
    client.set_terminated(client.create_run(draft, run_name="history").info.run_id)
    try:
        client.rename_experiment(draft, _title(model))
    except mlflow.MlflowException:
        if not (winner := _find_run(model)):
            raise
        if winner.info.experiment_id != draft:
            client.delete_experiment(draft)
    return _find_run(model)
