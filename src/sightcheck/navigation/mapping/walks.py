"""Walking distances from the robot to every cell of every floor."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from sightcheck.navigation.mapping.building import Building, Crossing
from sightcheck.navigation.mapping.floor import Floor
from sightcheck.navigation.mapping.grid import CELL, Cell, cells_of
from sightcheck.navigation.mapping.marching import WALL, march
from sightcheck.navigation.senses import Point

OVER_A_DROP = 0.2  # the speed: a drop may be stairs, but no short cut
BARRIER_GAP = 0.1
SIGHT_LINES_AT_ONCE = 64


@dataclass(frozen=True, slots=True)
class Walks:
    costs: np.ndarray
    first_crossing: Crossing | None  # on the way there from the robot's floor


def walks_on(building: Building, number: int, optimistic: bool) -> Walks | None:
    """None if the robot knows no way to that floor. Optimistic walks also cross what is unseen."""
    if number == building.number:
        return Walks(_costs_from(building.floor, building.track[-1], optimistic), None)
    before = number - 1 if number > building.number else number + 1
    ways = [(way, at) for way, at in building.exits(number) if before in (way.left, way.entered)]
    if not ways or (earlier := walks_on(building, before, optimistic)) is None:
        return None
    reached = [earlier.costs[building.floors[before].cell(at)] for _, at in ways]
    crossing, at = ways[int(np.argmin(reached))]
    costs = min(reached) + _costs_from(building.floors[number], at, optimistic)
    return Walks(costs, earlier.first_crossing or crossing)


def _costs_from(floor: Floor, source: Point, optimistic: bool) -> np.ndarray:
    def make() -> np.ndarray:
        open_cells = floor.passable if optimistic else floor.passable & floor.seen
        # Only the box around the open cells is marched.
        rows, columns = (np.flatnonzero(open_cells.any(axis=axis)) for axis in (1, 0))
        box = slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)
        speed = np.where(open_cells[box], np.where(floor.drop[box], OVER_A_DROP, 1.0), WALL)
        costs = np.full(open_cells.shape, np.inf)
        costs[box] = march(speed, (cell[0] - rows[0], cell[1] - columns[0]))
        return costs

    cell = floor.cell(source)
    return floor.derived(("costs", cell, optimistic), make)


def in_sight(floor: Floor, starts: np.ndarray, ends: np.ndarray, over_barriers: bool = True) -> np.ndarray:
    """For pairs of places, whether no wall lies between. An end may be on a surface.

    A barrier is something low with a gap behind it, so it is no part of what the end stands on.
    """
    lengths = np.linalg.norm(ends - starts, axis=1)
    longest = min(lengths.max(), math.hypot(*floor.seen.shape) * CELL)
    along = np.arange(0, longest + CELL, CELL / 3)
    fractions = along / np.maximum(lengths, 1e-6)[:, None]
    cells = cells_of(starts[:, None] + fractions[..., None] * (ends - starts)[:, None])
    between = (along < lengths[:, None] - CELL) & (cells != cells_of(ends)[:, None]).any(axis=2)
    line = floor.index(cells)
    clear = ~(floor.walls[line] & between).any(axis=1)
    if over_barriers:
        return clear
    blocked = floor.blocked[line] & between
    gaps = np.logical_or.accumulate(blocked, axis=1) & between & ~blocked
    return clear & (gaps.sum(axis=1) * CELL / 3 < BARRIER_GAP)


def nearest_beside(
    floor: Floor,
    costs: np.ndarray,
    places: np.ndarray,
    within: float,
    closeness: float = 0.0,
    over_barriers: bool = True,
) -> tuple[Cell, float] | None:
    """The cheapest cell that has one of the places in sight and near enough, and its gap to that place.

    Each metre of the gap counts as `closeness` metres of walking.
    """
    _, distinct = np.unique(np.round(places / (CELL / 2)) @ [1, 1j], return_index=True)
    places = places[distinct]
    box = cells_of(np.array([places.min(axis=0) - within, places.max(axis=0) + within]))
    (top, bottom), (left, right) = floor.index(box)
    cells = np.argwhere(np.isfinite(costs[top : bottom + 1, left : right + 1])) + np.array([top, left])
    middles = floor.places(cells)
    gaps, nearest = KDTree(places).query(middles, distance_upper_bound=within + 1e-6)
    near = np.flatnonzero(np.isfinite(gaps))
    near = near[np.argsort(costs[tuple(cells[near].T)] + closeness * gaps[near], kind="stable")]
    for first in range(0, len(near), SIGHT_LINES_AT_ONCE):
        batch = near[first : first + SIGHT_LINES_AT_ONCE]
        if (sighted := in_sight(floor, middles[batch], places[nearest[batch]], over_barriers)).any():
            best = batch[sighted.argmax()]
            return (int(cells[best, 0]), int(cells[best, 1])), float(gaps[best])
    return None
