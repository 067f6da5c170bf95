"""A refinement's folder: its trace, each round's picture, and the best of them."""

import shutil
from pathlib import Path

from PIL import Image

from sightcheck.core.errors import InputError
from sightcheck.core.files import atomic_file
from sightcheck.core.output_folders import changed_settings, claim_folder, require_same
from sightcheck.core.traces import PAGE, TRACE
from sightcheck.refine.pixels import Form, read_upright
from sightcheck.refine.trace import Setup, Trace, read_trace

ROUNDS = "rounds"
WRITTEN = (ROUNDS, "result.png", "result.tif", PAGE)


class Folder:
    def __init__(self, path: Path, form: Form) -> None:
        self.path, self._form = path, form
        self._published: str | None = None

    def earlier_trace(self, setup: Setup) -> Trace | None:
        """The trace to resume. One that cost nothing, as after a mistyped address, gives way to a new run."""
        if not (self.path / TRACE).exists():
            return None
        trace = read_trace(self.path)
        before, now = trace.setup.settings(), setup.settings()
        if not (changed := changed_settings(before, now)):
            return trace
        made = [round for round in trace.rounds if round.picture]
        if made and ({"prompt", "image"} & set(changed) or any(round.kind != "given" for round in made)):
            require_same(self.path, Trace.kind, before, now)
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
        trace.write(self.path / TRACE)


def require_free(path: Path, image: object) -> None:
    """Refuse a folder in which a run would overwrite what it did not write."""
    written = [(path / name).resolve() for name in (TRACE, *WRITTEN)]
    if isinstance(image, Path) and any(map(image.resolve().is_relative_to, written)):
        raise InputError(f"{image}: the results in {path} could overwrite this picture. Use another folder.")
    if claim_folder(path, TRACE, WRITTEN):
        read_trace(path)
