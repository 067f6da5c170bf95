"""The way to one place on one floor, marched again only when the map has spoilt it."""

import numpy as np

from sightcheck.navigation.mapping.floor import Floor
from sightcheck.navigation.mapping.grid import Cell, grown
from sightcheck.navigation.mapping.marching import WALL, Field, march_between
from sightcheck.navigation.senses import Point

# Speeds, where seen and open floor has 1.
UNSEEN = 0.6
UNSEEN_TOWARD_STAIRS = 0.2  # what is unseen beside a flight is seldom a way onto it
TIGHT = 0.4
SNUG = 0.85
OFF_THE_FLOOR = 0.03  # a flight ends on another floor, so it is no short cut across this one
SPOILT = 1.5  # cells' worth of cost that a way may gain before it is marched again
EASED = 3.0  # or lose: where the unseen has turned out open, there may be a short cut
STRAYED = 2.0  # cells from the way


def speeds(floor: Floor, staying: bool) -> np.ndarray:
    """`staying` is for a goal on this floor."""

    def make() -> np.ndarray:
        tight = grown(~floor.passable, corners=False)
        speed = np.where(floor.seen, 1.0, UNSEEN if staying else UNSEEN_TOWARD_STAIRS)
        speed[grown(tight)] *= SNUG
        speed[tight] *= TIGHT / SNUG
        if staying:
            speed[floor.leads_off] *= OFF_THE_FLOOR
        speed[~floor.passable] = WALL
        return speed

    return floor.derived(("speeds", staying), make)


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
            gaps = np.hypot(*(self.way - corner - start).T)
            passed = int(gaps.argmin())
            self.way, self._slowness = self.way[passed:], self._slowness[passed:]
            change = 1 / speed[tuple((self.way - corner).T)] - self._slowness
            holds = change.clip(0).sum() <= SPOILT and -change.clip(None, 0).sum() <= EASED
            if holds and gaps[passed] <= STRAYED and np.isfinite(self.field.at(*(corner + start))):
                return True
        field = march_between(speed, target, start, self.way - corner)
        way = field.descend(start)
        self.field = Field(field.costs, (field.corner[0] + corner[0], field.corner[1] + corner[1]))
        self.way, self._slowness = way + corner, 1 / speed[tuple(way.T)]
        return len(way) > 0
