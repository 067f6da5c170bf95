"""A refinement's folder: its trace, each round's picture, and the best of them."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image

from sightcheck.core.errors import InputError
from sightcheck.core.files import atomic_file, hold_folder, write_json
from sightcheck.refine.pixels import Form, read_upright
from sightcheck.refine.trace import TRACE, Setup, Trace, read_trace

ROUNDS = "rounds"
WRITTEN = (TRACE, ROUNDS, "result.png", "result.tif", "index.html")


class Folder:
    def __init__(self, path: Path, form: Form) -> None:
        self.path, self._form = path, form
        self._published: str | None = None

    def earlier_trace(self, setup: Setup) -> Trace | None:
        """The trace to resume. One that cost nothing, as after a mistyped address, gives way to a new run."""
        if not (self.path / TRACE).exists():
            return None
        trace = read_trace(self.path)
        before, now = _flat(trace.setup), _flat(setup)
        if not (changed := [name for name in before | now if before.get(name) != now.get(name)]):
            return trace
        made = [round for round in trace.rounds if round.picture]
        if made and ({"prompt", "image"} & set(changed) or any(round.kind != "given" for round in made)):
            raise InputError(
                f"{self.path} holds a refinement with another {' and '.join(changed)}. "
                "Use another folder, or delete this one to start again."
            )
        return None

    def add(self, number: int, upright: Image.Image) -> str:
        name = f"{ROUNDS}/{number:03}{self._form.suffix}"
        with atomic_file(self.path / name) as draft:
            self._form.write(upright, draft)
        return name

    def read(self, name: str) -> Image.Image:
        return read_upright(self.path / name)[0]

    def save(self, trace: Trace) -> None:
        best = trace.rounds[trace.best].picture if trace.rounds else None
        if best and best != self._published:
            trace.result = f"result{self._form.suffix}"
            with atomic_file(self.path / trace.result) as draft:
                shutil.copyfile(self.path / best, draft)
            self._published = best
        write_json(self.path / TRACE, trace.model_dump(mode="json"))


def require_free(path: Path, image: object) -> None:
    """Refuse a folder in which a run would overwrite what it did not write."""
    if path.exists() and not path.is_dir():
        raise InputError(f"{path}: this is a file. Name a folder for the results.")
    taken = [path / name for name in WRITTEN if os.path.lexists(path / name)]
    if isinstance(image, Path) and any(image.resolve().is_relative_to(file.resolve()) for file in taken):
        raise InputError(f"{image}: the results in {path} could overwrite this picture. Use another folder.")
    if path / TRACE in taken:
        read_trace(path)
    elif taken:
        raise InputError(f"{taken[0]}: this would be overwritten. Move it, or use another folder.")


@contextmanager
def open_folder(path: Path, form: Form) -> Iterator[Folder]:
    with hold_folder(path):
        yield Folder(path, form)


def _flat(setup: Setup) -> dict[str, object]:
    return {**setup.model_dump(exclude={"models"}), **setup.models}
