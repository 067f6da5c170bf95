"""What the active MLflow run gets of each stage. All is read from outputs, so a skipped stage has it too."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mlflow

from sightcheck.core import paths
from sightcheck.core.drawing import draw_regions
from sightcheck.core.files import read_json, write_json
from sightcheck.core.params import Params
from sightcheck.core.regions import region_from_json
from sightcheck.core.scores_log import SCORES
from sightcheck.core.sections.benchmarks import BENCHMARKS
from sightcheck.core.tracking import Point, log_points
from sightcheck.evaluation.benchmarks.result import FIGURES
from sightcheck.release.origin import SPLIT_FILES, TRAINED, maker, register_trained, result_digest
from sightcheck.release.registry import log_verifier
from sightcheck.training.history import History, Row

# The files by which a stage's result is known. The samples name their pictures by content.
RESULTS: dict[str, list[Path]] = {
    "build": SPLIT_FILES,
    "validate": [paths.VALIDATION],
    "duplicate": [paths.STREAMS],
    "warmup": [paths.WARMUP_MODEL, paths.LOGS["warmup"]],
    "train": TRAINED,
    "evaluate": [paths.METRICS],
    **{str(name): [paths.benchmark_metrics(name)] for name in BENCHMARKS},
    "report": [paths.REPORT],
}
ROLLOUT_SIDE = 512


def log_stages(stages: Sequence[str], ran: Sequence[str], params: Params) -> None:
    """Log those that the run does not have yet, and say of each whether it ran or where it came from."""
    logged = _run().data.tags
    for stage in stages:
        # A result can be missing: `warmup` alone does not need `duplicate`.
        if f"result.{stage}" in logged or not all(path.exists() for path in RESULTS[stage]):
            continue
        digest = result_digest(RESULTS[stage])
        match stage:
            case "build":
                mlflow.set_tag("data_hash", digest)
            case "validate":
                mlflow.log_artifact(str(paths.VALIDATION), "data")
            case "warmup":
                _log_curves(stage)
            case "train":
                _log_curves(stage)
                _log_rollouts(params.tracking.rollouts)
                version = register_trained(
                    params, log_verifier(paths.VERIFIER), _run() if stage in ran else None
                )
                mlflow.set_tag("model_version", version.uri)
            case "evaluate":
                log_points(figure_points(read_json(paths.METRICS), "test"))
                mlflow.log_artifact(str(paths.METRICS), "metrics")
                mlflow.log_artifacts(str(paths.PREDICTIONS), paths.PREDICTIONS.as_posix())
            case "report":
                mlflow.log_artifact(str(paths.REPORT), "reports")
            case benchmark if benchmark in BENCHMARKS:
                _log_benchmark(benchmark)
        origin = "ran" if stage in ran else _origin(stage, digest)
        mlflow.set_tags({f"result.{stage}": digest, f"stage.{stage}": origin})


def _run() -> Any:
    active = mlflow.active_run()
    assert active is not None
    return mlflow.get_run(active.info.run_id)


def _origin(stage: str, digest: str) -> str:
    run = maker(stage, digest)
    return f"reused from run {run.info.run_id}" if run else "reused"


def curve_points(stage: str, curves: Sequence[Row], validation: Sequence[Row]) -> list[Point]:
    return [
        (f"{stage}/{prefix}{name}", value, int(row["step"]))
        for rows, prefix in ((curves, ""), (validation, "val_"))
        for row in rows
        for name, value in row.items()
        if name != "step"
    ]


def _log_curves(stage: str) -> None:
    """The points that were not logged live."""
    history = History.read(paths.LOGS[stage])
    points = curve_points(stage, history.curves, history.validation)
    client, run_id = mlflow.MlflowClient(), _run().info.run_id
    names = {name for name, _, _ in points}
    known = {(name, metric.step) for name in names for metric in client.get_metric_history(run_id, name)}
    log_points((name, value, step) for name, value, step in points if (name, step) not in known)


def _log_rollouts(count: int) -> None:
    """Evenly spread over training, each with a picture of its true and predicted regions."""
    rollouts = History.read(paths.LOGS["train"]).rollouts
    count = min(count, len(rollouts))
    chosen = [rollouts[index * len(rollouts) // count] for index in range(count)]
    with TemporaryDirectory() as folder:
        for number, rollout in enumerate(chosen):
            rollout["drawing"] = f"{number:03}-step-{rollout['step']}-{rollout['stream']}.png"
            predicted, truths = ([*map(region_from_json, rollout[key])] for key in ("regions", "boxes"))
            drawing = draw_regions([*map(Path, rollout["pictures"])], predicted, truths, ROLLOUT_SIDE)
            drawing.save(Path(folder, rollout["drawing"]))
        write_json(Path(folder, "rollouts.json"), chosen)
        mlflow.log_artifacts(folder, "rollouts")


def _log_benchmark(name: str) -> None:
    """Under the result's own title, so that generated cases are never charted as the published ones."""
    result = read_json(paths.benchmark_metrics(name))
    points = figure_points(result, result["benchmark"])
    log_points((re.sub(r"[^\w/]+", "_", key).lower(), value, step) for key, value, step in points)
    for file in (FIGURES, SCORES):
        if (path := paths.benchmark_log(name) / file).exists():
            mlflow.log_artifact(str(path), path.parent.as_posix())


def figure_points(tree: Mapping[str, Any], name: str) -> Iterator[Point]:
    if "value" in tree:
        suffixes = {"value": "", "low": "_low", "high": "_high"}
        yield from (
            (name + suffix, tree[key], 0) for key, suffix in suffixes.items() if tree[key] is not None
        )
        return
    for key, branch in tree.items():
        if isinstance(branch, Mapping):
            yield from figure_points(branch, f"{name}/{key}")
