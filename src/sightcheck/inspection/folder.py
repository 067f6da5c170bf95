"""A folder of results: a trace for each question, the graph, and copies of the photos that they name."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Lock

from sightcheck.core.errors import InputError
from sightcheck.core.files import atomic_file, hold_folder
from sightcheck.core.output_folders import claim_folder, require_same
from sightcheck.core.pictures import scaled_down
from sightcheck.core.traces import PAGE, TRACES
from sightcheck.inspection.graph import SceneGraph, write_graph
from sightcheck.inspection.photos import Photos
from sightcheck.inspection.trace import Setup, Trace, read_traces

GRAPH, PHOTOS = "scene_graph.json", "photos"
COPY_SIZE = 1024


class Folder:
    """`keys` are the digests of the photos, by name."""

    def __init__(self, path: Path, photos: Photos, keys: dict[str, str], graph: SceneGraph | None) -> None:
        self._path, self._photos, self._keys, self._graph = path, photos, keys, graph
        self._turn, self._holders, self._lock = Lock(), 0, ExitStack()
        self._graph_written: tuple[int, int] | None = None

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep other runs out, until the last thread of this one is done."""
        with self._turn:
            if not self._holders:
                self._lock.enter_context(hold_folder(self._path))
            self._holders += 1
        try:
            yield
        finally:
            with self._turn:
                self._holders -= 1
                if not self._holders:
                    self._lock.close()

    def prepare(self) -> None:
        """Before each question, since another run may have left its own graph here."""
        file = self._path / GRAPH
        with self._turn:
            (self._path / TRACES).mkdir(exist_ok=True)
            if self._graph and not (file.exists() and _stamp(file) == self._graph_written):
                write_graph(file, self._graph)
                self._graph_written = _stamp(file)

    def answered(self, trace: Trace) -> Trace | None:
        """The finished trace of the same question under the same setup."""
        earlier = Trace.read(file) if (file := self._file(trace)).exists() else None
        return earlier if earlier and earlier.status == "answered" and earlier.setup == trace.setup else None

    def save(self, trace: Trace) -> None:
        # A run that cost nothing, as after a mistyped address, must not replace an answer.
        if not trace.turns and self._file(trace).exists():
            return
        for turn in trace.turns:
            trace.pictures |= {name: self._copy(name) for name in turn.photos}
        trace.write(self._file(trace))

    def _file(self, trace: Trace) -> Path:
        asked = json.dumps([trace.id, trace.setup.question]).encode()
        return self._path / TRACES / f"{hashlib.sha256(asked).hexdigest()[:16]}.json"

    def _copy(self, name: str) -> str:
        file = f"{PHOTOS}/{self._keys[name]}.jpg"
        if not (self._path / file).exists():
            with atomic_file(self._path / file) as draft:
                scaled_down(self._photos[name], COPY_SIZE).save(draft, "JPEG", quality=85)
        return file


def _stamp(file: Path) -> tuple[int, int]:
    stat = file.stat()
    return stat.st_ino, stat.st_mtime_ns


def require_free(path: Path, photos: Photos) -> None:
    """Refuse a folder in which a run would overwrite what it did not write, or add to its own input."""
    if path.resolve().is_relative_to(photos.source.resolve()):
        raise InputError(f"{path}: results among the photos would be read as photos. Use another folder.")
    if claim_folder(path, TRACES, (GRAPH, PHOTOS, PAGE)):
        read_traces(path)


def earlier_traces(path: Path, setup: Setup) -> list[Trace]:
    """They must share its settings. One that cost nothing, as after a mistyped address, gives way."""
    traces = read_traces(path)
    for trace in traces:
        if trace.turns:
            require_same(path, Trace.kind, trace.setup.settings(), setup.settings())
    return traces
