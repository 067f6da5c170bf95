"""A folder of results: a trace for each question, the graph, and copies of the photos that they name."""

import hashlib
import json
from pathlib import Path

from sightcheck.core.errors import InputError
from sightcheck.core.files import atomic_file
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
        self._path, self._photos, self._keys = path, photos, keys
        (path / TRACES).mkdir(parents=True, exist_ok=True)
        if graph:
            write_graph(path / GRAPH, graph)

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
