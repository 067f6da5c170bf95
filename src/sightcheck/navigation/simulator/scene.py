"""A building's triangles and its labelled objects, with Y up."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from cachetools import LRUCache
from trimesh import Trimesh

from sightcheck.core.errors import InputError
from sightcheck.navigation.senses import Point, Robot
from sightcheck.navigation.simulator.floorplan import Floorplan
from sightcheck.navigation.simulator.glb import read_labels, read_parts
from sightcheck.navigation.simulator.paint import GLASS_ALPHA, Paint, corner_colours
from sightcheck.navigation.simulator.rays import Caster, normals_of
from sightcheck.navigation.simulator.survey import survey
from sightcheck.navigation.simulator.up_axis import Up, up_axis

FACES_KEPT, LEAST_FACES = 2_400_000, 100_000  # so at most 24 scenes stay loaded


@dataclass(frozen=True, slots=True)
class Thing:
    name: str
    label: str
    low: Point
    high: Point


def _owner(part: str, labels: Mapping[str, str]) -> str | None:
    """`bed_1`, `bed_1/legs` and `bed_1.004` are all parts of `bed_1`."""
    ends = [len(part), *reversed([mark.start() for mark in re.finditer(r"[./]", part)])]
    return next((part[:end] for end in ends if part[:end] in labels), None)


class Scene:
    """Glass stops the body, and nothing else: `triangles`, `thing_of_face` and `sight` leave it out."""

    def __init__(
        self, parts: Mapping[str, Trimesh], labels: Mapping[str, str] | None = None, name: str = ""
    ) -> None:
        self.name, self._meshes, labels = name, list(parts.values()), labels or {}
        corners = [np.asarray(mesh.vertices)[mesh.faces] for mesh in self._meshes]
        if not sum(map(len, corners)):
            raise InputError(f"{name}: the scene has no triangles.")
        self._solids = np.concatenate(corners).astype(np.float32)
        if not np.isfinite(self._solids).all():
            raise InputError(f"{name}: some of the scene's vertices are not finite numbers.")
        owners = [_owner(part, labels) for part in parts]
        owned: dict[str, list[np.ndarray]] = {}
        for owner, triangles in zip(owners, corners, strict=True):
            if owner is not None and len(triangles):
                owned.setdefault(owner, []).append(triangles.reshape(-1, 3))
        self.things: list[Thing] = []
        for owner in sorted(owned):
            points = np.concatenate(owned[owner])
            low, high = tuple(points.min(0).tolist()), tuple(points.max(0).tolist())
            self.things.append(Thing(owner, labels[owner], low, high))
        numbers: dict[str | None, int] = {thing.name: index for index, thing in enumerate(self.things)}
        alphas = np.concatenate([corner_colours(mesh)[:, 0, 3] for mesh in self._meshes])
        self._opaque = alphas >= GLASS_ALPHA
        if not self._opaque.any():
            raise InputError(f"{name}: every surface of the scene is transparent.")
        self.triangles = self._solids[self._opaque]
        of_part = [numbers.get(owner, -1) for owner in owners]
        self.thing_of_face = np.repeat(of_part, list(map(len, corners)))[self._opaque]
        self._floorplans: dict[tuple[float, float, float], Floorplan] = {}

    @cached_property
    def sight(self) -> Caster:
        return Caster(self.triangles)

    @cached_property
    def normals(self) -> np.ndarray:
        return normals_of(self.triangles)

    @cached_property
    def paint(self) -> Paint:
        return Paint(self._meshes, self._opaque, self.name)

    def find(self, label: str) -> list[Thing]:
        return [thing for thing in self.things if thing.label == label]

    def floorplan(self, robot: Robot) -> Floorplan:
        body = robot.radius, robot.height, robot.climb
        if body not in self._floorplans:
            self._floorplans[body] = Floorplan(survey(self._solids, robot, self.name))
        return self._floorplans[body]


_loaded: LRUCache[tuple[object, ...], Scene] = LRUCache(
    FACES_KEPT, getsizeof=lambda scene: min(max(len(scene.triangles), LEAST_FACES), FACES_KEPT)
)


def load_scene(path: Path | str, up: Up | None = None) -> Scene:
    """`up` overrides the file's configuration. A scene is read again only if its files have changed."""
    path = Path(path)
    if not path.is_file():
        raise InputError(f"{path}: there is no such scene file.")
    up = up or up_axis(path)
    lists = [path.with_suffix(".objects.json"), path.with_name("objects.json")]
    listed = next((file for file in lists if file.is_file()), None)
    key = path.resolve(), up, *(file.stat().st_mtime_ns for file in (path, listed) if file)
    if key not in _loaded:
        parts = read_parts(path, up)
        _loaded[key] = Scene(parts, read_labels(listed, parts), path.stem)
    return _loaded[key]
