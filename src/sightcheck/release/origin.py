"""Where the workspace's verifier came from. The samples beside it may have been rebuilt since."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import mlflow

from sightcheck.core import paths
from sightcheck.core.files import digest_of, draft_folder
from sightcheck.core.model_names import Version
from sightcheck.core.params import Params
from sightcheck.core.sample_files import read_samples
from sightcheck.core.tracking import naming_failures, store_exists
from sightcheck.release.registry import register, version_of
from sightcheck.verifier.exposure import Exposure

SPLIT_FILES = [paths.TRAIN, paths.VAL, paths.TEST]
TRAINED = [paths.VERIFIER, paths.LOGS["train"]]


def result_digest(results: Sequence[Path]) -> str:
    return digest_of(
        file for path in results for file in (sorted(path.iterdir()) if path.is_dir() else [path])
    )


def maker(stage: str, digest: str) -> Any:
    """The first run in which the stage ran and gave this result, or None."""
    runs = mlflow.search_runs(
        filter_string=f"tags.`result.{stage}` = '{digest}' and tags.`stage.{stage}` = 'ran'",
        max_results=1,
        order_by=["start_time ASC"],
        search_all_experiments=True,
        output_format="list",
    )
    return runs[0] if len(runs) else None


@naming_failures()
def register_trained(params: Params, logged: str | None = None, run: Any = None) -> Version:
    """The version of models/verifier. `run` is the MLflow run that trained it, if that has just happened.

    `logged` is as for `register`.
    """
    if known := version_of(paths.VERIFIER, params.release.name):
        return known
    if run is None and store_exists() and all(map(Path.exists, TRAINED)):
        run = maker("train", result_digest(TRAINED))
    tags = run.data.tags if run else {}
    origin = {
        "run": run.info.run_id if run else "",
        "commit": tags.get("mlflow.source.git.commit", ""),
        "data_hash": tags.get("data_hash", ""),
    }
    own = Exposure.read(paths.VERIFIER)
    if not all(map(Path.exists, SPLIT_FILES)) or (own and run):
        return register(paths.VERIFIER, params, origin, logged)
    data_hash = result_digest(SPLIT_FILES)
    present = Exposure.of(read_samples(paths.TRAIN), read_samples(paths.VAL))
    if own and own.is_within(present):
        origin["data_hash"] = data_hash
    elif not own and origin["data_hash"] == data_hash and _warmed_up_on(tags, data_hash):
        # The verifier does not say what it saw, but its run vouches for these very samples.
        with draft_folder(paths.VERIFIER) as draft:
            copy = Path(shutil.copytree(paths.VERIFIER, draft / paths.VERIFIER.name))
            present.write(copy)
            return register(copy, params, origin)
    return register(paths.VERIFIER, params, origin, logged)


def _warmed_up_on(tags: dict[str, str], data_hash: str) -> bool:
    run = maker("warmup", tags.get("result.warmup", ""))
    return bool(run and run.data.tags.get("data_hash") == data_hash)
