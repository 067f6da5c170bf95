"""Rooms, from depth alone: the space above the furniture, cut where it narrows to a doorway."""

import math

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from sightcheck.navigation.mapping.points import thinned, to_world
from sightcheck.navigation.senses import Observation, Point, Robot, heading_to

CELL = 0.1
SIDE = 2400  # cells: the map's limit and a window more
WINDOW = 90  # cells each way from the robot that are cut into rooms
WIDEST_DOOR = 1.45
TALL = 1.2, 1.9  # metres above the feet
FURTHEST = 6.0
OPEN, WALL = 1, 2


class Rooms:
    def __init__(self, robot: Robot, start: Point) -> None:
        self.robot, self._start = robot, np.array(start[::2])
        self._floors: dict[int, np.ndarray] = {}
        self._floor, self._here = 0, start
        self._labels: np.ndarray | None = None

    def see(self, observation: Observation, floor: int) -> None:
        assert observation.depth is not None
        self._floor, self._here, self._labels = floor, observation.pose.position, None
        depth, across, up = thinned(observation.depth, self.robot)
        height = self.robot.camera_height + up[:, None] * depth
        # Close to a wall, the frame shows none of it at that height, so its top row stands in.
        height[0] = np.where(height[0] < TALL[0], TALL[0], height[0])
        forward = np.where((depth > 0) & (height >= TALL[0]) & (height < TALL[1]), depth, np.inf).min(axis=0)
        clear = np.minimum(forward, min(self.robot.max_depth, FURTHEST) - CELL)
        ends = self._cells(to_world(observation.pose, clear, clear * across))
        outline = np.vstack([self._cell(self._here), ends])
        (top, left), (bottom, right) = outline.min(axis=0), outline.max(axis=0) + 1
        seen = Image.new("L", (right - left, bottom - top))
        ImageDraw.Draw(seen).polygon((outline - (top, left))[:, ::-1].ravel().tolist(), fill=OPEN)
        grid = self._grid()
        grid[top:bottom, left:right] |= np.asarray(seen)
        grid[tuple(ends[forward == clear].T)] |= WALL

    def of(self, point: Point, floor: int) -> int | None:
        """A number that holds until the next frame. None on another floor, far off, or in a wall."""
        row, column = self._cell(point) - self._cell(self._here) + WINDOW
        if floor != self._floor or not (0 < row < 2 * WINDOW and 0 < column < 2 * WINDOW):
            return None
        if self._labels is None:
            self._labels = _cut(self._around(self._here, WINDOW))
        around = self._labels[row - 1 : row + 2, column - 1 : column + 2]
        return int(self._labels[row, column] or around.max()) or None

    def is_overlooked(self, point: Point, floor: int) -> bool:
        """Whether the air there was seen, so that only furniture hides its floor."""
        return floor in self._floors and bool(self._floors[floor][tuple(self._cell(point))])

    def crossed(self, start: Point, end: Point) -> float | None:
        """The heading straight through the doorway, if this step passed one."""
        reach = round(WIDEST_DOOR / CELL)
        walls = (
            np.argwhere(self._around(end, reach) >= WALL) + self._cell(end) - reach + 0.5 - SIDE // 2
        ) * CELL
        jambs = _jambs(walls + self._start, np.array(end[::2]), 2 * self.robot.radius)
        if jambs is None:
            return None
        middle, (along_x, along_z) = jambs.mean(axis=0), jambs[1] - jambs[0]
        normal = np.array([along_z, -along_x]) / math.hypot(along_x, along_z)
        before, after = ((np.array([start[::2], end[::2]]) - middle) @ normal).tolist()
        if (before < 0) == (after < 0):
            return None
        normal *= math.copysign(0.7, after - before)
        behind, beyond = ((x, end[1], z) for x, z in (middle - normal, middle + normal))
        room = self.of(behind, self._floor)
        return None if room and room == self.of(beyond, self._floor) else heading_to(behind, beyond)

    def _grid(self) -> np.ndarray:
        if self._floor not in self._floors:
            self._floors[self._floor] = np.zeros((SIDE, SIDE), np.uint8)  # untouched pages cost no memory
        return self._floors[self._floor]

    def _around(self, point: Point, reach: int) -> np.ndarray:
        row, column = self._cell(point)
        return self._grid()[row - reach : row + reach + 1, column - reach : column + reach + 1]

    def _cells(self, places: np.ndarray) -> np.ndarray:
        return (np.floor((places - self._start) / CELL).astype(int) + SIDE // 2).clip(0, SIDE - 1)

    def _cell(self, point: Point) -> np.ndarray:
        return self._cells(np.array(point[::2]))


def _cut(window: np.ndarray) -> np.ndarray:
    """Each room is a core that is too wide for a door, grown back out to its walls."""
    labels = np.zeros(window.shape, np.int32)
    for box in ndimage.find_objects((window > 0).view(np.uint8)):
        free = window[box] == OPEN
        clearance = ndimage.distance_transform_edt(window[box] < WALL) * CELL
        rooms, _ = ndimage.label(free & (clearance > WIDEST_DOOR / 2), np.ones((3, 3)))
        for _ in range(round(WIDEST_DOOR / CELL) + 2):
            grown = np.pad(rooms, 1)
            beside = np.maximum.reduce([grown[2:, 1:-1], grown[:-2, 1:-1], grown[1:-1, 2:], grown[1:-1, :-2]])
            rooms = np.where(free & (rooms == 0), beside, rooms)
        labels[box] = rooms
    return labels


def _jambs(walls: np.ndarray, here: np.ndarray, narrowest: float) -> np.ndarray | None:
    """The two sides of a narrow gap that `here` is in."""
    if not len(walls):
        return None
    first = walls[np.linalg.norm(walls - here, axis=1).argmin()]
    opposite = walls[
        ((walls - here) @ (first - here) < 0) & (np.linalg.norm(walls - first, axis=1) > narrowest)
    ]
    if not len(opposite):
        return None
    second = opposite[np.linalg.norm(opposite - first, axis=1).argmin()]
    this_side = walls[np.linalg.norm(walls - first, axis=1) <= 0.5]
    first = this_side[np.linalg.norm(this_side - second, axis=1).argmin()]
    width = np.linalg.norm(second - first)
    in_between = np.linalg.norm(walls - (first + second) / 2, axis=1).min() < 0.4 * width  # as in a corner
    return np.array([first, second]) if narrowest < width < WIDEST_DOOR and not in_between else None
