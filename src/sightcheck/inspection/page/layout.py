"""Places for a small graph's nodes: joined ones lie near each other, and none covers another."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import shortest_path

CELLS_A_PHOTO, FEWEST_COLUMNS, SHAPE = 2, 6, 1.25
PHOTO_SHARE = 0.6  # of its cell's side; the rest is for arrows
DOT_SPACING, STEPS = 32, 60


class Layout(NamedTuple):
    centres: NDArray
    side: float  # of a photo
    height: float


def lay_out(count: int, edges: Collection[tuple[int, int]], photos: list[int], width: float) -> Layout:
    """The nodes in `photos` take cells of a coarse grid, and the dots those of a fine one between them."""
    columns = max(FEWEST_COLUMNS, math.ceil(math.sqrt(len(photos) * CELLS_A_PHOTO * SHAPE)))
    cell = width / (columns + 0.5)
    rows = min(math.ceil(columns / SHAPE), math.ceil(math.sqrt(count)))
    side, height = PHOTO_SHARE * cell, rows * cell

    free = _least_stress(_hops(count, edges))
    free = (free - free.min(axis=0) + 1e-9) / (np.ptp(free, axis=0) + 2e-9)
    centres = cell / 3 + free * (np.array([width, height]) - 2 * cell / 3)
    centres[photos] = _nearest_cells(centres[photos], _bricks(cell, columns, rows))
    fine = _bricks(DOT_SPACING, int(width / DOT_SPACING) - 1, int(height / DOT_SPACING))
    clear = (np.abs(fine[:, None] - centres[photos]).max(axis=2) > side / 2 + DOT_SPACING / 3).all(axis=1)
    dots = [index for index in range(count) if index not in photos]
    centres[dots] = _nearest_cells(centres[dots], fine[clear])
    return Layout(centres, side, height)


def _bricks(side: float, columns: int, rows: int) -> NDArray:
    """Staggered rows, so that fewer edges run through a third node."""
    return side * np.array([(x + 0.5 + y % 2 / 2, y + 0.5) for y in range(rows) for x in range(columns)])


def _nearest_cells(wanted: NDArray, cells: NDArray) -> NDArray:
    return cells[linear_sum_assignment(((wanted[:, None] - cells) ** 2).sum(axis=2))[1]]


def _hops(count: int, edges: Collection[tuple[int, int]]) -> NDArray:
    joined = np.zeros((count, count))
    for one, other in edges:
        joined[one, other] = 1
    hops = shortest_path(joined, directed=False, unweighted=True)
    return np.where(np.isfinite(hops), hops, hops[np.isfinite(hops)].max() + 1)


def _least_stress(hops: NDArray) -> NDArray:
    """Stress majorisation, from classical scaling. The longer axis comes first."""
    count = len(hops)
    if count < 3:
        return np.array([(index, 0.0) for index in range(count)])
    centring = np.eye(count) - 1 / count
    values, vectors = np.linalg.eigh(-centring @ hops**2 @ centring / 2)
    places = vectors[:, :-3:-1] * np.sqrt(values[:-3:-1].clip(0))
    places += np.random.default_rng(0).normal(0, 0.01, places.shape)  # twins would never part
    weights = np.divide(1, hops**2, out=np.zeros_like(hops), where=hops > 0)
    for _ in range(STEPS):
        apart = places[:, None] - places
        towards = apart / (np.linalg.norm(apart, axis=2, keepdims=True) + 1e-9)
        pulls = weights[..., None] * (places + hops[..., None] * towards)
        places = pulls.sum(axis=1) / weights.sum(axis=1, keepdims=True)
    return places
