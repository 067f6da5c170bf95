"""What a stage asks of a job, and what the job answers."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel

import sightcheck
from sightcheck.core.files import digest_of
from sightcheck.core.params import Params
from sightcheck.core.progress import track

STAGES = ("warmup", "train", "evaluate")
PACKAGE = Path(sightcheck.__file__).parent
PREFIX = "sightcheck-"


def _inside(name: str) -> str:
    if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
        raise ValueError("the path leaves the workspace")
    return name


Files = Mapping[Annotated[str, AfterValidator(_inside)], str]  # the digest of each path's content


class Order(BaseModel, frozen=True):
    version: Literal[1] = 1
    script: Path
    params: Params
    code: tuple[str, ...]  # the parts of the library that DVC hashes for this stage
    code_digest: str
    inputs: Files
    outputs: tuple[Path, ...]
    name: str  # of the RayJob

    @classmethod
    def of(
        cls,
        script: Path,
        params: Params,
        sections: Sequence[str],
        code: Sequence[str],
        inputs: Sequence[Path],
        outputs: Sequence[Path],
    ) -> "Order":
        files, library = list_files([script, *inputs]), digest_of_code(code)
        # The repr leaves out the training workers and vLLM, so a change to those keeps the checkpoints.
        settings = [getattr(params, section) for section in sections]
        key = short_hash((settings, library, files, outputs, params.kubernetes.rayjob.store))
        return cls(
            script=script,
            params=params,
            code=tuple(code),
            code_digest=library,
            inputs=files,
            outputs=tuple(outputs),
            name=f"{PREFIX}{script.stem}-{key}",
        )

    @property
    def stage(self) -> str:
        return self.script.stem


class Outcome(BaseModel, frozen=True):
    """Written last, so whatever it names is in the store."""

    exit_status: int = 0
    error: str = ""
    outputs: Files = {}


def list_files(paths: Iterable[Path]) -> dict[str, str]:
    files = sorted({file for path in paths for file in (path, *path.rglob("*")) if file.is_file()})
    return {file.as_posix(): digest_of([file]) for file in track(files, "Reading files")}


def digest_of_code(parts: Iterable[str]) -> str:
    roots = [PACKAGE / part for part in parts]
    return digest_of(sorted(file for root in roots for file in (root, *root.rglob("*.py")) if file.is_file()))


def short_hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
