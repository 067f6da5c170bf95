"""The way to one place on one floor, marched again only when the map has spoilt it."""

import numpy as np

from sightcheck.navigation.mapping.floor import Floor
from sightcheck.navigation.mapping.grid import Cell, grown
from sightcheck.navigation.mapping.marching import WALL, Field, march_between
from sightcheck.navigation.senses import Point

# Speeds, where seen and open floor has 1.
UNSEEN = 0.6
TIGHT = 0.4
SNUG = 0.85
OFF_THE_FLOOR = 0.1  # a flight ends on another floor, so it is no short cut across this one
SPOILT = 1.5  # cells' worth of cost that a way may gain before it is marched again


def speeds(floor: Floor) -> np.ndarray:
    def make() -> np.ndarray:
        tight = grown(~floor.passable, corners=False)
        speed = np.where(floor.seen, 1.0, UNSEEN)
        speed[grown(tight)] *= SNUG
        speed[tight] *= TIGHT / SNUG
        speed[floor.leads_off] *= OFF_THE_FLOOR
        speed[~floor.passable] = WALL
        return speed

    return floor.derived("speeds", make)


class Route:
    """Its cells are counted from the world's origin, so they outlast the growth of the floor's arrays."""

    def __init__(self, target: Point) -> None:
        self.target = target
        self.field = Field(np.full((1, 1), np.inf), (0, 0))
        self.way = np.empty((0, 2), int)
        self._slowness = np.empty(0)

    def update(self, speed: np.ndarray, corner: np.ndarray, start: Cell, target: Cell) -> bool:
        """Whether a way is left. `start` and `target` index `speed`, whose first cell is `corner`."""
        if len(self.way):
            gaps = np.abs(self.way - corner - start).max(axis=1)
            passed = int(gaps.argmin())
            self.way, self._slowness = self.way[passed:], self._slowness[passed:]
            gained = (1 / speed[tuple((self.way - corner).T)] - self._slowness).clip(0).sum()
            if gaps[passed] <= 4 and gained <= SPOILT and np.isfinite(self.field.at(*(corner + start))):
                return True
        field = march_between(speed, target, start, self.way - corner)
        way = field.descend(start)
        self.field = Field(field.costs, (field.corner[0] + corner[0], field.corner[1] + corner[1]))
        self.way, self._slowness = way + corner, 1 / speed[tuple(way.T)]
        return len(way) > 0
