"""Walking in a scene: distances, paths and steps, for one size of robot."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from sightcheck.core.errors import InputError
from sightcheck.navigation.senses import Point
from sightcheck.navigation.simulator.stepping import slide, straighten, trace
from sightcheck.navigation.simulator.surfaces import STOREYS
from sightcheck.navigation.simulator.survey import AROUND, CELL, STRIDES, Ground, graph_of

Points = Point | Sequence[Point] | np.ndarray
SNAP_REACH = 2.0
UNDERFOOT = 0.35  # Habitat's navmesh floats a little over the floor, and its stairs are ramps
RAMP_ROUNDS = 8
SHORTCUT_HOPS = 3


class _Field(NamedTuple):
    walk: np.ndarray
    onward: np.ndarray  # the next cell toward the goals; a goal's cell names itself
    goal_in: dict[int, Point]


def _point(values: np.ndarray) -> Point:
    x, y, z = values.tolist()
    return x, y, z


class Floorplan:
    def __init__(self, ground: Ground) -> None:
        self._ground = ground
        self.points = ground.points[ground.main]
        self._keys = self._key(ground.points)
        self._fields: LRUCache[bytes, _Field] = LRUCache(8)

    def sample(self, rng: np.random.Generator) -> Point:
        return _point(self.points[rng.integers(len(self.points))])

    def snap(self, point: Point) -> Point:
        """The nearest place to stand."""
        return self._stand(point)[1]

    def distance(self, start: Point, goals: Points) -> float:
        """The walk to the nearest goal; infinite if there is none."""
        return float(self.distances([start], goals)[0])

    def distances(self, starts: Points, goals: Points) -> np.ndarray:
        field, (cells, places) = self._field(goals), self._locate(starts)
        # The first hops are walked straight, so that short distances do not depend on the grid.
        ahead = cells
        for _ in range(SHORTCUT_HOPS):
            ahead = field.onward[ahead]
        ends, walks = self._ground.points[ahead], field.walk[ahead]
        for index in np.flatnonzero(walks == 0):
            ends[index] = field.goal_in[ahead[index]]
        return np.where(cells < 0, np.inf, walks + np.linalg.norm(ends - places, axis=1))

    def path(self, start: Point, goals: Points) -> list[Point]:
        """The corners of the shortest walk to the nearest goal; empty if there is none."""
        if math.isinf(self.distance(start, goals)):
            return []
        field, (cell, place) = self._field(goals), self._stand(start)
        cells = [cell]
        while field.walk[cells[-1]] > 0:
            cells.append(int(field.onward[cells[-1]]))
        points = [place, *map(_point, self._ground.points[cells]), field.goal_in[cells[-1]]]
        return straighten(self._ground, [cell, *cells, cells[-1]], points, tolerance=0.2)

    def move(self, start: Point, end: Point, sliding: bool) -> tuple[Point, bool]:
        """Where a step ends, and whether it fell short, which is Habitat's collision."""
        cell, start = self._stand(start)
        cells, done = trace(self._ground, cell, start, end)
        if done < 1 and sliding:
            place = slide(self._ground, cell, start, end)
            return place, math.dist(place[::2], end[::2]) > 1e-3
        x, z = (start[axis] + (end[axis] - start[axis]) * done for axis in (0, 2))
        return (x, self._ground.points.item(cells[-1], 1), z), done < 1

    def _key(self, points: np.ndarray) -> np.ndarray:
        x, z = np.floor((points[:, ::2] - self._ground.corner) / CELL).T
        return (x * 2**20 + z) * STOREYS + points[:, 1]

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self._ground.points, balanced_tree=False)

    def _locate(self, points: Points) -> tuple[np.ndarray, np.ndarray]:
        """Each point's cell, or -1 if none is near, and its place on that cell."""
        places = np.array(points, float).reshape(-1, 3)
        keys = self._key(places)
        cells = np.searchsorted(self._keys, keys - UNDERFOOT).clip(max=len(self._keys) - 1)
        off = np.abs(self._keys[cells] - keys) > UNDERFOOT
        if off.any():
            gaps, nearest = self._tree.query(places[off], distance_upper_bound=SNAP_REACH)
            cells[off] = np.where(np.isfinite(gaps), nearest, -1)
            places[off] = self._ground.points[cells[off]]
        places[:, 1] = self._ground.points[cells, 1]
        return cells, places

    def _stand(self, point: Point) -> tuple[int, Point]:
        cells, places = self._locate(point)
        if cells[0] < 0:
            where = ", ".join(f"{value:.2f}" for value in point)
            raise InputError(
                f"The robot can stand nowhere within {SNAP_REACH:g} m of ({where}). "
                "Check that this is the right scene, and which of its axes is up."
            )
        return int(cells[0]), _point(places[0])

    @cached_property
    def _graph(self) -> csr_array:
        """With a knight's moves, a walk on the grid is at most 2.8% too long; with a king's alone, 8.2%."""
        links, ramp = self._ground.links, self._ground.points[:, 1].astype(np.float32)
        # Stairs count as the ramp over them, and not as treads plus risers.
        beside = np.where(links < 0, np.arange(len(links), dtype=np.int32)[:, None], links).T.copy()
        for _ in range(RAMP_ROUNDS):
            ramp = (ramp + ramp.take(beside).sum(0)) / 9
        padded = np.pad(links.T, ((0, 0), (0, 1)), constant_values=-1)
        ends = list(links.T)
        for way in range(8):
            turned = (way + 1) % 8
            one, other = padded[turned].take(ends[way]), padded[way].take(ends[turned])
            ends.append(np.where(one == other, one, -1))
        reached = np.stack(ends, axis=1)
        leaps = np.hypot(*(AROUND + np.roll(AROUND, -1, axis=0)).T) * CELL
        rise = ramp.take(reached) - ramp[:, None]
        return graph_of(reached, np.sqrt(np.concatenate([STRIDES, leaps]) ** 2 + rise**2))

    def _field(self, goals: Points) -> _Field:
        goals = np.array(goals, float)
        if (key := goals.tobytes()) not in self._fields:
            cells, places = self._locate(goals)
            goal_in = dict(zip(cells[cells >= 0].tolist(), map(_point, places[cells >= 0]), strict=True))
            sources = np.array(list(goal_in), np.int32)
            walk, onward, _ = dijkstra(self._graph, indices=sources, min_only=True, return_predecessors=True)
            onward = np.where(onward < 0, np.arange(len(walk), dtype=np.int32), onward)
            self._fields[key] = _Field(walk.astype(np.float32), onward, goal_in)
        return self._fields[key]
