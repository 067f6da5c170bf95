"""The map of one floor, and of the nearer half of each flight that leaves it."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from sightcheck.navigation.mapping.grid import CELL, Cell, cells_of, disc, grown, place_of, widened
from sightcheck.navigation.mapping.scan import NOISE, Scan
from sightcheck.navigation.senses import Point, Robot

BORDER = 4  # cells of unknown kept around everything, so that a route can pass outside it
GROWTH = 6
UNDERFOOT = disc(0.36)
ACROSS_A_FLIGHT = disc(0.8)
NEW_FLOOR = 1.5  # feet this far from the floor's level are on another
OFF_LEVEL = 0.8  # ground this far from the floor's level is on the way to another floor

T = TypeVar("T")


class Floor:
    def __init__(self, robot: Robot, level: float, around: Point) -> None:
        self.robot = robot
        self.level = level
        self.corner = cells_of(place_of(around))
        self.ground = np.full((1, 1), np.nan, np.float32)
        self.top = np.full((1, 1), -np.inf, np.float32)  # of whatever stands in the robot's way
        self.seen, self.drop, self.trodden, self.bumped, self._behind = np.zeros((5, 1, 1), bool)
        self._rests: Counter[float] = Counter()
        self._derived: dict[object, Any] = {}
        self.cover(self.corner[None])

    def derived(self, key: object, make: Callable[[], T]) -> T:
        """What `make` gives, kept until the floor changes."""
        if key not in self._derived:
            self._derived[key] = make()
        return self._derived[key]

    def cover(self, cells: np.ndarray) -> None:
        before = (self.corner - cells.min(axis=0) + BORDER).clip(0)
        after = (cells.max(axis=0) + BORDER + 1 - self.corner - self.seen.shape).clip(0)
        if before.any() or after.any():
            padding = np.column_stack([before, after])
            padding[padding > 0] += GROWTH
            self.corner = self.corner - padding[:, 0]
            self.ground = np.pad(self.ground, padding, constant_values=np.nan)
            self.top = np.pad(self.top, padding, constant_values=-np.inf)
            self.seen, self.drop, self.trodden, self.bumped, self._behind = (
                np.pad(mask, padding)
                for mask in (self.seen, self.drop, self.trodden, self.bumped, self._behind)
            )
            self._derived.clear()

    def index(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where cells are in the arrays. Those outside fall on the border, which is unknown."""
        rows, columns = self.seen.shape
        local = cells - self.corner
        return local[..., 0].clip(0, rows - 1), local[..., 1].clip(0, columns - 1)

    def cell(self, point: Point) -> Cell:
        row, column = self.index(cells_of(place_of(point)))
        return int(row), int(column)

    def places(self, indices: np.ndarray) -> np.ndarray:
        """The middles of the arrays' cells, as rows of (x, z)."""
        return (indices + self.corner + 0.5)[..., ::-1] * CELL

    def point(self, cell: Cell) -> Point:
        x, z = self.places(np.array(cell))
        return float(x), self.height(cell), float(z)

    def height(self, cell: Cell) -> float:
        """Of the nearest ground. Treads above the camera are hidden, so a flight has gaps."""
        for reach in (0, 3):
            near = tuple(slice(max(middle - reach, 0), middle + reach + 1) for middle in cell)
            known = self.ground[near][~np.isnan(self.ground[near]) & ~self.blocked[near]]
            if known.size:
                return float(known.max())
        return self.level

    def add(self, scan: Scan, feet: float) -> None:
        if not len(cells := np.concatenate([scan.clear, scan.flat, scan.steps, scan.obstacles])):
            return
        self.cover(np.array([[side.min(), side.max()] for side in cells.T]).T)
        self.seen[self.index(cells)] = True
        np.fmin.at(self.ground, self.index(scan.steps), scan.step_heights)
        np.maximum.at(self.top, self.index(scan.obstacles), scan.obstacle_heights)
        drops = self.index(scan.drops)
        self.drop[drops] |= np.isnan(self.ground[drops])
        flat = self.index(scan.flat)
        self.ground[flat], self.drop[flat] = feet, False
        self._derived.clear()

    def tread(self, start: Point, end: Point) -> None:
        way = np.linspace(start, end, 2 + int(math.dist(start, end) / CELL * 2))
        cells = cells_of(place_of(way))
        self.cover(cells[-1] + UNDERFOOT)
        self.cover(cells)
        under, around = self.index(cells), self.index(cells[-1] + UNDERFOOT)
        self.trodden[under] = self.seen[under] = self.seen[around] = True
        self.drop[under] = self.drop[around] = False
        self.ground[under] = way[:, 1]
        self.ground[around] = np.where(
            np.isnan(self.ground[around]) & np.isinf(self.top[around]), end[1], self.ground[around]
        )
        self._derived.clear()

    def ends_at(self, track: np.ndarray) -> None:
        """Notes the far half of a flight, which may never be seen from this floor."""
        cells = (cells_of(place_of(track))[:, None] + ACROSS_A_FLIGHT).reshape(-1, 2)
        self.cover(cells)
        self._behind[self.index(cells)] = True
        self._derived.clear()

    def rest_at(self, height: float) -> None:
        """A floor's level is the height at which the robot has most often walked on the flat."""
        self._rests[round(height, 1)] += 1
        if self._rests.most_common(1)[0][0] == round(height, 1):
            self.level = height

    def raise_at(self, place: np.ndarray, height: float) -> None:
        np.maximum.at(self.top, self.index(cells_of(place)), height)
        self._derived.clear()

    def bump(self, places: np.ndarray) -> None:
        cells = cells_of(places)
        self.cover(cells)
        self.bumped[self.index(cells)] = True
        self._derived.clear()

    @property
    def blocked(self) -> np.ndarray:
        def make() -> np.ndarray:
            stepped_over = self.top <= self.ground + (self.robot.climb + NOISE)
            return (np.isfinite(self.top) & ~stepped_over | self.bumped) & ~self.trodden

        return self.derived("blocked", make)

    @property
    def walls(self) -> np.ndarray:
        """What cannot be seen over, and what was bumped into."""
        tall = self.level + 0.85 * min(self.robot.camera_height, self.robot.height)
        return self.derived("walls", lambda: self.blocked & ((self.top > tall) | self.bumped))

    @property
    def passable(self) -> np.ndarray:
        """Where the robot's middle may be, unknown cells included."""
        rings = max(math.ceil(self.robot.radius / CELL) - 1, 1)
        return self.derived("passable", lambda: ~widened(self.blocked, rings) | self.trodden)

    @property
    def leads_off(self) -> np.ndarray:
        """Where walking on would take the robot to another floor."""
        far = widened((np.abs(self.ground - self.level) > NEW_FLOOR) & ~self.blocked, 2) & self.flights
        return self.drop | far | (self._behind & ~self._at_level)

    @property
    def flights(self) -> np.ndarray:
        """Drops, and ground well above or below the floor's level."""

        def make() -> np.ndarray:
            steps = (np.abs(self.ground - self.level) > OFF_LEVEL) & ~self.blocked
            return self.drop | (grown(grown(steps)) & ~self._at_level)

        return self.derived("flights", make)

    @property
    def _at_level(self) -> np.ndarray:
        return np.abs(self.ground - self.level) < self.robot.climb
