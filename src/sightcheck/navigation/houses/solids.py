"""The shapes that houses are made of, and the rectangles that they stand on."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import hypot
from typing import Literal, NamedTuple

import numpy as np

Colour = tuple[int, int, int]
Direction = Literal["+x", "-x", "+z", "-z"]
AXES: dict[Direction, tuple[int, int]] = {"+x": (1, 0), "-x": (-1, 0), "+z": (0, 1), "-z": (0, -1)}
SIDES = 10  # of a round thing


class Area(NamedTuple):
    """A rectangle on the plan."""

    x0: float
    z0: float
    x1: float
    z1: float

    @classmethod
    def around(cls, corners: Iterable[tuple[float, float]]) -> "Area":
        xs, zs = zip(*corners, strict=True)
        return cls(min(xs), min(zs), max(xs), max(zs))

    def grown(self, x: float, z: float) -> "Area":
        return Area(self.x0 - x, self.z0 - z, self.x1 + x, self.z1 + z)

    def holds(self, x: float, z: float) -> bool:
        return self.x0 <= x <= self.x1 and self.z0 <= z <= self.z1

    def gap(self, other: "Area") -> float:
        return hypot(
            max(self.x0 - other.x1, other.x0 - self.x1, 0), max(self.z0 - other.z1, other.z0 - self.z1, 0)
        )

    def distances(self, points: np.ndarray) -> np.ndarray:
        """On the plan, to each of some points in space."""
        flat = points[:, ::2]
        return np.linalg.norm(flat - flat.clip(self[:2], self[2:]), axis=1)

    def without(self, hole: "Area") -> list["Area"]:
        x0, z0 = max(self.x0, hole.x0), max(self.z0, hole.z0)
        x1, z1 = min(self.x1, hole.x1), min(self.z1, hole.z1)
        if x0 >= x1 or z0 >= z1:
            return [self]
        rest = (
            self._replace(x1=x0),
            self._replace(x0=x1),
            Area(x0, self.z0, x1, z0),
            Area(x0, z1, x1, self.z1),
        )
        return [area for area in rest if min(area.x1 - area.x0, area.z1 - area.z0) > 1e-6]


@dataclass(frozen=True, slots=True, eq=False)
class Solid:
    vertices: np.ndarray
    faces: np.ndarray  # anticlockwise from outside
    colour: Colour

    def placed(self, size: tuple[float, ...], facing: Direction, at: tuple[float, ...]) -> "Solid":
        """Stretched, turned from facing +z, and moved."""
        x, z = AXES[facing]
        return replace(self, vertices=(self.vertices * size) @ [[z, 0, -x], [0, 1, 0], [x, 0, z]] + at)


def block(area: Area, low: float, high: float, colour: Colour) -> Solid:
    return _prism(_corners(area), _corners(area), low, high, colour)


def cone(area: Area, low: float, high: float, colour: Colour, foot: float, top: float) -> Solid:
    """Round, within `area`. `foot` and `top` are its widths, as shares of the area's."""
    angles = np.arange(SIDES) * 2 * np.pi / SIDES
    start, end = np.array(area[:2]), np.array(area[2:])
    centre, ring = (start + end) / 2, np.stack([np.sin(angles), np.cos(angles)], axis=1) * (end - start) / 2
    return _prism(centre + foot * ring, centre + top * ring, low, high, colour)


def sheet(area: Area, height: float, colour: Colour, up: bool) -> Solid:
    """A floor or a ceiling. It has one side, so a ceiling is no roof to walk on."""
    faces = np.array([[0, 1, 2], [0, 2, 3]])
    return Solid(np.insert(_corners(area), 1, height, axis=1), faces if up else faces[:, ::-1], colour)


def _corners(area: Area) -> np.ndarray:
    x0, z0, x1, z1 = area
    return np.array([[x0, z0], [x0, z1], [x1, z1], [x1, z0]], dtype=float)


def _prism(foot: np.ndarray, top: np.ndarray, low: float, high: float, colour: Colour) -> Solid:
    count = len(foot)
    faces = []
    for one in range(count):
        after = (one + 1) % count
        faces += [(one, after, after + count), (one, after + count, one + count)]
    for one in range(1, count - 1):
        faces += [(0, one + 1, one), (count, count + one, count + one + 1)]
    vertices = np.concatenate([np.insert(foot, 1, low, axis=1), np.insert(top, 1, high, axis=1)])
    return Solid(vertices, np.array(faces), colour)
