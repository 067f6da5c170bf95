"""Fast marching: the cost of walking from one cell to all others, where each cell has a speed."""

import math
from dataclasses import dataclass

import eikonalfm
import numpy as np

from sightcheck.navigation.mapping.grid import CELL, Cell

WALL = 1e-6  # the speed of a cell that cannot be entered: the solver takes no mask
NO_WAY = 0.1 * CELL / WALL
MARGIN = 8  # cells around both ends in the first window
NEIGHBOURS = [(r, c, math.hypot(r, c)) for r in (-1, 0, 1) for c in (-1, 0, 1) if r or c]


@dataclass(frozen=True, slots=True)
class Field:
    costs: np.ndarray  # metres at full speed; infinite where there is no way
    corner: Cell

    def at(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        rows, columns = rows - self.corner[0], columns - self.corner[1]
        height, width = self.costs.shape
        inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        return np.where(inside, self.costs[rows % height, columns % width], np.inf)

    def descend(self, start: Cell) -> np.ndarray:
        """The cells from `start` down to the source. There are none if no way leads there."""
        (height, width), cost_of = self.costs.shape, self.costs.item
        row, column = start[0] - self.corner[0], start[1] - self.corner[1]
        if not (0 <= row < height and 0 <= column < width) or math.isinf(cost_of(row, column)):
            return np.empty((0, 2), int)
        way = [(row, column)]
        while True:
            here, steepest = cost_of(row, column), 0.0
            for down, right, length in NEIGHBOURS:
                if 0 <= row + down < height and 0 <= column + right < width:
                    slope = (here - cost_of(row + down, column + right)) / length
                    if slope > steepest:
                        steepest, best = slope, (row + down, column + right)
            if not steepest:
                return np.array(way) + self.corner
            row, column = best
            way.append(best)


def march(speed: np.ndarray, source: Cell) -> np.ndarray:
    """Costs over the whole of `speed`."""
    speed = np.array(speed, dtype=float)
    speed[source] = max(speed[source], 0.1)
    costs = eikonalfm.fast_marching(speed, source, (CELL, CELL), 1)
    costs[~(costs < NO_WAY)] = np.inf
    return costs


def march_between(speed: np.ndarray, source: Cell, start: Cell, earlier: np.ndarray | None = None) -> Field:
    """Costs in a window that is known to hold the cheapest way. An `earlier` way hints at its size."""
    held = np.array([source, start]) if earlier is None else np.vstack([source, start, earlier])
    low, high = (held.min(axis=0) - MARGIN).clip(0), np.minimum(held.max(axis=0) + MARGIN + 1, speed.shape)
    growth = 3 * MARGIN
    while True:
        costs = march(speed[low[0] : high[0], low[1] : high[1]], (source[0] - low[0], source[1] - low[1]))
        found = costs[start[0] - low[0], start[1] - low[1]]
        # A way that leaves the window costs at least the walk to its edge and a straight line from there.
        rows, columns = (np.arange(low[axis], high[axis]) - start[axis] for axis in (0, 1))
        leaks = np.array(
            [
                [(costs[end] + CELL * np.hypot(rows[end], columns)).min() < found for end in (0, -1)],
                [(costs[:, end] + CELL * np.hypot(rows, columns[end])).min() < found for end in (0, -1)],
            ]
        )
        wider = (low - growth * leaks[:, 0]).clip(0), np.minimum(high + growth * leaks[:, 1], speed.shape)
        if np.array_equal(wider, (low, high)):
            return Field(costs, (int(low[0]), int(low[1])))
        (low, high), growth = wider, growth * 3
