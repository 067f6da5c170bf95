"""The connection to MLflow. Importing MLflow takes seconds, so it happens on first use."""

import json
import logging
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from urllib.parse import unquote

from sightcheck.core import paths
from sightcheck.core.errors import SightcheckError
from sightcheck.core.files import draft_folder
from sightcheck.core.progress import say

Point = tuple[str, float, int]  # a metric's name, its value and the step
FLUSH_SECONDS, WAIT_SECONDS, WAIT_FOR_WEIGHTS_SECONDS = 5, 20, 600
MOST_NAME_CHARACTERS = 250
TIMEOUT, RETRIES = "MLFLOW_HTTP_REQUEST_TIMEOUT", "MLFLOW_HTTP_REQUEST_MAX_RETRIES"
OnStep = Callable[[int, Mapping[str, float]], None]
_curves_target: ContextVar[OnStep | None] = ContextVar("curves_target", default=None)
_ADDRESS = re.compile(r"(?P<scheme>[\w+]+://)(?:(?P<user>[^:/]*)(?::(?P<password>.*))?@)?(?P<rest>[^?]*).*")


def store_name() -> str:
    """Where runs go, without the credentials that MLFLOW_TRACKING_URI may hold."""
    return _without_credentials(os.environ.get("MLFLOW_TRACKING_URI") or _embedded())


def store_is_embedded() -> bool:
    return store_name() == _embedded()


def store_exists() -> bool:
    """False if opening the store would make an empty one in this folder."""
    return not store_is_embedded() or (_home() / paths.MLFLOW_STORE).exists()


def absent_store_hint() -> str:
    """Ends a message about something that the store lacks, when the folder may be the wrong one."""
    if store_exists():
        return ""
    return (
        f" {_home()} has no {paths.MLFLOW_STORE}: if you have trained already, "
        "go to the workspace's top folder, or set MLFLOW_TRACKING_URI."
    )


def connect(experiment: str) -> None:
    """Point MLflow's own functions at the store, and at the experiment, which is made if it is new."""
    use_store()
    import mlflow

    if store_is_embedded() and mlflow.get_experiment_by_name(experiment) is None:
        mlflow.create_experiment(experiment, (_home() / paths.MLFLOW_ARTIFACTS).as_uri())
    mlflow.set_experiment(experiment)


def use_store() -> None:
    os.environ["MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT"] = "true"
    # By default, each call waits four minutes for a server that is down, and twenty for one that hangs.
    os.environ.setdefault(RETRIES, "2")
    os.environ.setdefault(TIMEOUT, str(WAIT_SECONDS))
    os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", str(sys.stderr.isatty()))
    import mlflow

    for library in ("mlflow", "alembic", "urllib3"):
        logging.getLogger(library).setLevel(logging.CRITICAL)  # they log the tracebacks that they raise
    if not store_exists():
        _make_store()
    uri = os.environ.get("MLFLOW_TRACKING_URI")
    address = _ADDRESS.fullmatch(uri or "")
    if address and address["scheme"].startswith("http") and address["user"]:
        # MLflow copies a server's address into its messages and into logged models.
        os.environ["MLFLOW_TRACKING_USERNAME"] = unquote(address["user"])
        os.environ["MLFLOW_TRACKING_PASSWORD"] = unquote(address["password"] or "")
        uri = store_name()
    mlflow.set_tracking_uri(uri or store_name())


def _make_store() -> None:
    """MLflow makes its tables one by one, and can never again open a file in which that was cut short."""
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    store = _home() / paths.MLFLOW_STORE
    with draft_folder(store) as folder:
        draft = folder / store.name
        # As a URI, since MLflow puts this path into SQL, where a quote in it would break the statement.
        SqlAlchemyStore(_sqlite(draft), (_home() / paths.MLFLOW_ARTIFACTS).as_uri()).engine.dispose()
        # Unless another process was quicker. Not by a hard link, which exFAT and some network disks lack.
        if not store.exists():
            draft.rename(store)


@contextmanager
def moving_weights() -> Iterator[None]:
    """A server answers only when it has passed all of a file on, which takes minutes for a large model."""
    usual = os.environ.get(TIMEOUT, str(WAIT_SECONDS))
    os.environ[TIMEOUT] = str(max(int(usual), WAIT_FOR_WEIGHTS_SECONDS))
    try:
        yield
    finally:
        os.environ[TIMEOUT] = usual


def stop_waiting() -> None:
    """For the last calls of a process that has failed, perhaps because the server does not answer."""
    os.environ.update({TIMEOUT: "10", RETRIES: "0"})


@contextmanager
def naming_failures() -> Iterator[None]:
    """Turn whatever the store raises into a message that names it and holds no password."""
    address = _ADDRESS.fullmatch(os.environ.get("MLFLOW_TRACKING_URI", ""))
    try:
        yield
    except SightcheckError:
        raise
    except Exception as error:  # MLflow passes on the errors of its database, HTTP and storage clients
        cause = _without_credentials(str(error).strip().partition("\n")[0])
        if silence := re.search(r"Connection refused|timed out", str(error)):  # amid much from urllib3
            cause = f"it does not answer ({silence[0].lower()})."
        if address and address["password"]:
            cause = cause.replace(address["password"], "***").replace(unquote(address["password"]), "***")
        raise SightcheckError(f"MLflow at {store_name()} failed: {cause}") from None


def log_settings(settings: Mapping[str, object]) -> None:
    """To the active run, as its parameters."""
    import mlflow

    mlflow.log_params(
        {
            name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for name, value in settings.items()
        }
    )


def log_points(points: Iterable[Point]) -> None:
    """To the active run, in batches."""
    import mlflow
    from mlflow.entities import Metric

    if run := mlflow.active_run():
        now = int(time.time() * 1000)
        metrics = [Metric(_metric_name(name), value, now, step) for name, value, step in points]
        mlflow.MlflowClient().log_batch(run.info.run_id, metrics)


@contextmanager
def redirect_curves(target: OnStep) -> Iterator[None]:
    """For a stage that runs away from MLflow: its LiveCurves pass each step to `target`."""
    token = _curves_target.set(target)
    try:
        yield
    finally:
        _curves_target.reset(token)


class LiveCurves:
    """A training loop's `on_step`. Whatever it has not sent when the stage ends is sent from the logs."""

    def __init__(self, stage: str) -> None:
        self._stage = stage
        self._points: list[Point] = []
        self._due = 0.0

    def __call__(self, step: int, values: Mapping[str, float]) -> None:
        if target := _curves_target.get():
            return target(step, values)
        self._points += [(f"{self._stage}/{name}", value, step) for name, value in values.items()]
        if time.monotonic() < self._due:
            return
        points, self._points, started = self._points, [], time.monotonic()
        try:
            with naming_failures():
                log_points(points)
        except SightcheckError as error:
            say(f"{error}\nTraining goes on.")
        # A slow or absent server may take a twentieth of the time, and no more.
        self._due = time.monotonic() + max(FLUSH_SECONDS, 20 * (time.monotonic() - started))


def _metric_name(name: str) -> str:
    """Users' tasks and arms get into names, which MLflow takes only as short, plain paths."""
    parts = re.sub(r"[^\w/.: -]", "_", name)[:MOST_NAME_CHARACTERS].split("/")
    return "/".join(part for part in parts if part.strip("."))


def _without_credentials(text: str) -> str:
    return _ADDRESS.sub(r"\g<scheme>\g<rest>", text)


def _embedded() -> str:
    return _sqlite(_home() / paths.MLFLOW_STORE)


def _sqlite(file: Path) -> str:
    # Relative, since a `?` or `%` in the workspace's path would be read as part of a URL.
    return f"sqlite:///{os.path.relpath(file)}"


def _home() -> Path:
    # A queued experiment runs in a temporary copy of the workspace, and this names the real one.
    return Path(os.environ.get("DVC_ROOT", ".")).resolve()
