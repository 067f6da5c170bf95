"""Trained verifiers as versions of one registered model in MLflow."""

from collections.abc import Mapping
from contextlib import nullcontext
from importlib.metadata import version as installed_version
from pathlib import Path

import sightcheck
from sightcheck.core import paths
from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.model_names import DIGEST_TAG, Version, look_up, registered_model, verifier_digest
from sightcheck.core.params import Params
from sightcheck.core.tracking import connect, moving_weights, naming_failures

ALIAS = "champion"
MODEL_REQUIREMENTS = (
    *("cachetools", "huggingface-hub", "jinja2", "mlflow", "numpy", "pandas", "pillow", "pillow-heif"),
    *("pydantic", "safetensors", "scipy", "tokenizers", "torch", "tqdm", "transformers", "urllib3"),
)


def local_params() -> Params:
    """The workspace's settings, or the defaults where there is none, as in a pod."""
    return Params.load() if paths.PARAMS.is_file() else Params()


def champion(name: str | None = None) -> Version | None:
    """Two small reads, so it can be polled."""
    return look_up(f"models:/{name or local_params().release.name}@{ALIAS}")


@naming_failures()
def versions(name: str) -> list[Version]:
    """From the oldest on."""
    if not registered_model(name):
        return []
    import mlflow

    found = mlflow.search_model_versions(filter_string=f"name = '{name}'")
    return sorted(map(Version.of, found), key=lambda version: version.number)


def version_of(folder: Path, name: str) -> Version | None:
    if not (folder / "verifier.json").is_file():
        raise InputError(f"{folder}: no verifier here. `sightcheck run` trains one.")
    digest = verifier_digest(folder)
    return next((version for version in versions(name) if version.tags.get(DIGEST_TAG) == digest), None)


@naming_failures()
def log_verifier(folder: Path) -> str:
    """To the active run. The result is the logged model's address."""
    import mlflow

    # The model carries the library, which is on no package index. Naming its requirements saves MLflow
    # from loading it in another process to find them.
    needs = [f"{one}=={installed_version(one).partition('+')[0]}" for one in MODEL_REQUIREMENTS]
    with moving_weights():
        return mlflow.pyfunc.log_model(
            name="verifier",
            loader_module="sightcheck.verifier.pyfunc",
            data_path=str(folder),
            code_paths=[str(Path(sightcheck.__file__).parent)],
            pip_requirements=needs,
        ).model_uri


@naming_failures()
def register(
    folder: Path, params: Params | None = None, origin: Mapping[str, str] = {}, logged: str | None = None
) -> Version:
    """The saved verifier's version, which is made unless it has one.

    `origin` adds to its tags. `logged` is from `log_verifier`; without it, the model is logged here.
    """
    params = params or local_params()
    name = params.release.name
    if known := version_of(folder, name):
        return known
    from sightcheck.verifier.saving import read_description  # it imports torch, which takes seconds

    base, digest = read_description(folder).model, verifier_digest(folder)
    connect(params.tracking.experiment)
    import mlflow

    with nullcontext() if logged or mlflow.active_run() else mlflow.start_run(run_name="register"):
        logged = logged or log_verifier(folder)
    if verifier_digest(folder) != digest:  # the version would name one model and hold another
        raise SightcheckError(f"{folder} was replaced while it was being registered. Try again.")
    tags = {DIGEST_TAG: digest, "base_model": base.name, "base_revision": base.revision}
    client = mlflow.MlflowClient()
    try:
        client.create_registered_model(name)
    except mlflow.MlflowException:
        if not registered_model(name):
            raise
    tags = {key: value for key, value in {**tags, **origin}.items() if value}
    model_id = logged.removeprefix("models:/")  # a server wants it said twice
    made = Version.of(client.create_model_version(name, logged, tags=tags, model_id=model_id))
    first = version_of(folder, name) or made
    if first != made:  # another process registered the same verifier meanwhile
        client.delete_model_version(name, str(made.number))
    return first
