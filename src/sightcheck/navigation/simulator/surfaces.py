"""The surfaces in each column of a grid that have room for a robot to stand."""

from typing import NamedTuple

import numpy as np

from sightcheck.navigation.senses import Robot
from sightcheck.navigation.simulator.rays import Caster

HAIR = 0.002
STOREYS = 4096.0  # metres: more than any height, so one number orders surfaces by column and then height
UP = np.array([0, 1, 0])


class Surfaces(NamedTuple):
    columns: np.ndarray
    y: np.ndarray
    faces: np.ndarray
    headroom: np.ndarray


def _joined(lots: list[tuple[np.ndarray, ...]]) -> Surfaces:
    joined = [np.concatenate(values) for values in zip(*lots, strict=True)]
    order = np.argsort(joined[0] * STOREYS + joined[1], kind="stable")
    return Surfaces(*(values[order] for values in joined))


def _mended(caster: Caster, places: np.ndarray, found: Surfaces, stride: int, robot: Robot) -> Surfaces:
    """A ray that falls through a crack in a scan's floor would leave a hole as wide as the robot."""
    keys = found.columns * STOREYS + found.y

    def continues(columns_on: int) -> np.ndarray:
        wanted = keys + columns_on * STOREYS
        nearest = keys.take(np.searchsorted(keys, wanted - robot.climb - HAIR), mode="clip")
        return np.abs(nearest - wanted) <= robot.climb + HAIR

    edges = np.flatnonzero(~continues(stride) & continues(2 * stride))
    feet = places[found.columns[edges] + stride]
    feet[:, 1] = found.y[edges] + robot.climb
    edges = edges[caster.cast(feet, UP, limit=robot.height - robot.climb).face < 0]
    return _joined([found, (found.columns[edges] + stride, *(values[edges] for values in found[1:]))])


def find_surfaces(caster: Caster, places: np.ndarray, row: int, robot: Robot) -> Surfaces:
    """`places` lie above the scene, one for each column, in rows of `row`."""
    origins, columns, above = places, np.arange(len(places)), np.full(len(places), np.inf)
    lots: list[tuple[np.ndarray, ...]] = []
    while len(columns):
        hits = caster.cast(origins, -UP)
        hit = hits.face >= 0
        columns, origins, above = columns[hit], origins[hit], above[hit]
        y = origins[:, 1] - hits.distance[hit]
        roomy = above - y >= robot.height
        lots.append((columns[roomy], y[roomy], hits.face[hit][roomy], (above - y)[roomy]))
        above, origins[:, 1] = y, y - HAIR
    found = _joined(lots)
    for stride in (1, row):
        found = _mended(caster, places, found, stride, robot)
    return found
