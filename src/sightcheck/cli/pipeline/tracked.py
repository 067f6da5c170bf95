"""One MLflow run for each run of the pipeline, whichever stages DVC skips."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sightcheck.cli.git import git
from sightcheck.cli.pipeline.ledger import STAGES, Ledger, rank
from sightcheck.core.errors import SightcheckError
from sightcheck.core.params import Params
from sightcheck.core.progress import say
from sightcheck.core.sections.benchmarks import BENCHMARKS
from sightcheck.core.tracking import connect, log_settings, naming_failures, stop_waiting, store_name

# Opening MLflow takes seconds, so unless these fail, the next stage logs for them.
QUIET_STAGES = ("build", "validate", "duplicate")
MOST_TAG_CHARACTERS = 5000


@contextmanager
def tracked(stage: str, params: Params) -> Iterator[None]:
    if stage not in STAGES:  # one that a user added
        yield
        return
    former = Ledger.read()
    if former.run_id and not former.finished and former.inputs.get("store") == store_name():
        _close_abandoned(former.run_id, params)
    commit = git("rev-parse", "HEAD", check=False)
    ledger = former.begin(
        stage, {"params": params.model_dump_json(), "commit": commit, "store": store_name()}
    )
    try:
        if logging := stage not in QUIET_STAGES:
            _open(ledger, params)
            unlisted = set(BENCHMARKS) - set(params.benchmarks.run)
            earlier = [other for other in STAGES if rank(other) < rank(stage) and other not in unlisted]
            _log_outputs(earlier, ledger, params)
        yield
        if logging:
            _log_outputs([stage], ledger, params)
            _end("FINISHED")
    except BaseException as error:
        _fail(stage, error, ledger, params)
        raise
    ledger.finished = True
    ledger.write()


@naming_failures()
def _open(ledger: Ledger, params: Params) -> None:
    connect(params.tracking.experiment)
    import mlflow

    if ledger.run_id and mlflow.search_runs(
        filter_string=f"run_id = '{ledger.run_id}'", output_format="list"
    ):
        if "error" in mlflow.start_run(ledger.run_id).data.tags:  # of the attempt that this one resumes
            mlflow.delete_tag("error")
        return
    os.environ.pop("MLFLOW_RUN_ID", None)  # or start_run would resume that one
    changed = git("diff", "--name-only", "HEAD", check=False).splitlines()
    tags = {
        "mlflow.source.name": "dvc.yaml",
        "mlflow.source.git.commit": ledger.inputs["commit"],
        "mlflow.source.git.branch": git("branch", "--show-current", check=False),
        "uncommitted": "\n".join(
            name for name in changed if name.split("/")[0] not in ("dvc.lock", "metrics")
        ),
    }
    tags = {name: text[:MOST_TAG_CHARACTERS] for name, text in tags.items() if text}
    ledger.run_id = mlflow.start_run(run_name=os.environ.get("DVC_EXP_NAME"), tags=tags).info.run_id
    ledger.write()
    log_settings(params.flat())


@naming_failures()
def _log_outputs(stages: Sequence[str], ledger: Ledger, params: Params) -> None:
    from sightcheck.cli.pipeline.records import log_stages

    log_stages(stages, ledger.ran, params)


@naming_failures()
def _end(status: str, **tags: str) -> None:
    import mlflow

    if not (run := mlflow.active_run()):  # it could not be opened, or not be ended
        return
    mlflow.end_run(status)  # first: a run that is still open when Python ends is marked FINISHED
    for name, text in tags.items():
        mlflow.MlflowClient().set_tag(run.info.run_id, name, text)


def _fail(stage: str, error: BaseException, ledger: Ledger, params: Params) -> None:
    # Only our own messages are known to hold no secret.
    cause = str(error) if isinstance(error, SightcheckError) else type(error).__name__
    stop_waiting()
    try:
        if stage in QUIET_STAGES:
            _open(ledger, params)
        status = "KILLED" if isinstance(error, KeyboardInterrupt) else "FAILED"
        _end(status, **{f"stage.{stage}": status.lower(), "error": cause[:MOST_TAG_CHARACTERS]})
    except SightcheckError as second:  # it must not hide the stage's own failure
        if str(second) != cause:
            say(str(second))


@naming_failures()
def _close_abandoned(run_id: str, params: Params) -> None:
    """A process that is killed outright cannot say so, and its run would stay `RUNNING` for good."""
    connect(params.tracking.experiment)
    import mlflow

    running = f"run_id = '{run_id}' and status = 'RUNNING'"
    if mlflow.search_runs(filter_string=running, search_all_experiments=True, output_format="list"):
        mlflow.MlflowClient().set_terminated(run_id, "KILLED")
