"""A verifier's name: a folder, or a registered version such as models:/verifier@champion."""

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.files import digest_of, draft_folder, remove_folder
from sightcheck.core.paths import user_cache
from sightcheck.core.tracking import moving_weights, naming_failures, store_exists, store_name, use_store

SCHEME = "models:"
DIGEST_TAG = "digest"
KEPT_DOWNLOADS = 5
_NAME = re.compile(r"models:/(?P<model>[^/@]+)(?:/(?P<number>[0-9]{1,9})|@(?P<alias>[\w-]+))")


@dataclass(frozen=True)
class Version:
    name: str
    number: int
    key: str  # unlike the number, it is never the same in two stores
    tags: Mapping[str, str] = field(compare=False, repr=False)

    @property
    def uri(self) -> str:
        return f"{SCHEME}/{self.name}/{self.number}"

    @property
    def served_name(self) -> str:
        """What vLLM must call its export."""
        return f"verifier-{self.number}"

    @classmethod
    def of(cls, record: Any) -> "Version":
        """From MLflow's own ModelVersion."""
        key = hashlib.sha256(f"{record.source} {record.creation_timestamp}".encode()).hexdigest()[:32]
        return cls(record.name, int(record.version), key, record.tags)


def is_registered(name: str | os.PathLike[str]) -> bool:
    return os.fspath(name).startswith(SCHEME)


def resolve(name: str | os.PathLike[str]) -> tuple[Path, Version | None]:
    """The saved verifier's folder on this machine, and its version if the name is a registered one."""
    if not is_registered(name):
        return Path(name), None
    version = look_up(os.fspath(name))
    if version is None:
        raise InputError(
            f"{name}: not in MLflow at {store_name()}. `sightcheck run` registers a version, and "
            "`sightcheck promote` makes it the champion. MLFLOW_TRACKING_URI names another store."
        )
    return download(version), version


@naming_failures()
def look_up(name: str) -> Version | None:
    """What the name stands for now, or None if there is no such model, version or alias."""
    parts = _NAME.fullmatch(name)
    if not parts:
        raise InputError(
            f"{name}: a registered model is named as models:/verifier/3 or models:/verifier@champion."
        )
    model = registered_model(parts["model"])
    number = model and (parts["number"] or model.aliases.get(parts["alias"]))
    record = number and _unless_missing("get_model_version", model.name, str(number))
    return Version.of(record) if record else None


def registered_model(name: str) -> Any:
    """MLflow's own RegisteredModel, or None."""
    return _unless_missing("get_registered_model", name) if store_exists() else None


def download(version: Version) -> Path:
    """The weights only: the code that a logged model carries is never fetched, and never run."""
    cache = user_cache() / "models"
    folder = cache / version.key
    if not folder.is_dir():
        with draft_folder(folder) as draft:
            fetched = _fetch(version, str(draft))
            try:
                fetched.rename(folder)
            except OSError:
                if not folder.is_dir():  # or else another process was quicker
                    raise
        others = [other for other in cache.glob("[!.]*") if other != folder]
        for unused in sorted(others, key=os.path.getmtime, reverse=True)[KEPT_DOWNLOADS - 1 :]:
            remove_folder(unused)
    os.utime(folder)
    return folder


def verifier_digest(folder: Path) -> str:
    """Of the files that decide a saved verifier's answers."""
    return digest_of([folder / "verifier.json", *sorted(folder.glob("*.safetensors"))])


@naming_failures()
def _fetch(version: Version, draft: str) -> Path:
    use_store()
    import mlflow

    location = mlflow.MlflowClient().get_model_version_download_uri(version.name, str(version.number))
    with moving_weights():
        data = Path(mlflow.artifacts.download_artifacts(f"{location}/data", dst_path=draft))
    folder = next((file.parent for file in data.glob("*/verifier.json")), None)
    if folder is None:
        raise InputError(f"{version.uri}: not a sightcheck verifier.")
    if (digest := version.tags.get(DIGEST_TAG)) and verifier_digest(folder) != digest:
        raise SightcheckError(f"{version.uri}: its files in MLflow are not those that were registered.")
    return folder


def _unless_missing(getter: str, *arguments: str) -> Any:
    use_store()
    import mlflow

    try:
        return getattr(mlflow.MlflowClient(), getter)(*arguments)
    except mlflow.MlflowException as error:
        if error.error_code == "RESOURCE_DOES_NOT_EXIST":
            return None
        raise


def shareable_identity(model: object) -> dict[str, str]:
    """A folder goes by its name alone, so that a trace can be shared and moved."""
    identity = getattr(model, "identity", {"name": type(model).__name__})
    return {
        key: Path(text).name if (text := str(value)).startswith("/") else text
        for key, value in identity.items()
    }
