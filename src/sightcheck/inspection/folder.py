"""A folder of results: a trace for each question, the graph, and copies of the photos that they name."""

import hashlib
import json
from pathlib import Path

from sightcheck.core.errors import InputError
from sightcheck.core.files import atomic_file, write_json
from sightcheck.core.pictures import open_picture
from sightcheck.inspection.graph import SceneGraph, write_graph
from sightcheck.inspection.photos import Photos
from sightcheck.inspection.trace import TRACES, Trace, read_trace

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
        earlier = read_trace(file) if (file := self._file(trace)).exists() else None
        return earlier if earlier and earlier.status == "answered" and earlier.setup == trace.setup else None

    def save(self, trace: Trace) -> None:
        # A run that cost nothing, as after a mistyped address, must not replace an answer.
        if not trace.turns and self._file(trace).exists():
            return
        for turn in trace.turns:
            trace.pictures |= {name: self._copy(name) for name in turn.photos}
        write_json(self._file(trace), trace.model_dump(mode="json"))

    def _file(self, trace: Trace) -> Path:
        asked = json.dumps([trace.id, trace.setup.question]).encode()
        return self._path / TRACES / f"{hashlib.sha256(asked).hexdigest()[:16]}.json"

    def _copy(self, name: str) -> str:
        file = f"{PHOTOS}/{self._keys[name]}.jpg"
        if not (self._path / file).exists():
            picture = open_picture(self._photos[name], at_least=COPY_SIZE)
            picture.thumbnail((COPY_SIZE, COPY_SIZE))
            with atomic_file(self._path / file) as draft:
                picture.save(draft, "JPEG", quality=85)
        return file


def require_free(path: Path, photos: Photos) -> None:
    """Refuse a folder in which a run would overwrite what it did not write, or add to its own input."""
    if path.exists() and not path.is_dir():
        raise InputError(f"{path}: this is a file. Name a folder for the results.")
    if path.resolve().is_relative_to(photos.source.resolve()):
        raise InputError(f"{path}: results among the photos would be read as photos. Use another folder.")
    if (path / GRAPH).exists() and not (path / TRACES).is_dir():
        raise InputError(f"{path / GRAPH}: this would be overwritten. Move it, or use another folder.")
