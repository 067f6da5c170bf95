"""Angles and distances on the ground."""

import math

from sightcheck.navigation.senses import Point


def degrees_left(heading: float, other: float) -> int:
    """How far `other` lies to the left of `heading`, from -180 to 180."""
    return round(math.degrees(math.remainder(other - heading, math.tau)))


def apart(a: Point, b: Point) -> float:
    return math.hypot(a[0] - b[0], a[2] - b[2])


def ahead(origin: Point, heading: float, metres: float) -> Point:
    return origin[0] - metres * math.sin(heading), origin[1], origin[2] - metres * math.cos(heading)
