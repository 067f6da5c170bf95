"""The upright box around a polygon, or around a shape that is turned clockwise by some degrees."""

import math
from array import array
from collections.abc import Iterable

from sightcheck.data.annotations import Polygon

Corners = tuple[float, float, float, float]
Point = tuple[float, float]


def polygon(numbers: list[float]) -> Polygon:
    return Polygon(array("d", numbers))


def bounds(points: Iterable[Point]) -> Corners:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def around_rectangle(corners: Corners, degrees: float, pivot: Point) -> Corners:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    offsets = [(x - pivot[0], y - pivot[1]) for x in corners[::2] for y in corners[1::2]]
    return bounds((pivot[0] + x * cos - y * sin, pivot[1] + x * sin + y * cos) for x, y in offsets)


def around_ellipse(centre: Point, radii: Point, degrees: float) -> Corners:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    across, down = math.hypot(radii[0] * cos, radii[1] * sin), math.hypot(radii[0] * sin, radii[1] * cos)
    return centre[0] - across, centre[1] - down, centre[0] + across, centre[1] + down


def clipped(corners: Corners, extent: Point) -> Corners:
    x0, y0, x1, y1 = corners
    return max(x0, 0), max(y0, 0), min(x1, extent[0]), min(y1, extent[1])
