"""Places for a small graph's nodes: joined ones lie near each other, and none covers another."""

import math
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import shortest_path

CELLS_A_NODE, SHAPE, STEPS = 1.6, 1.35, 60


def lay_out(count: int, edges: Collection[tuple[int, int]], width: float) -> tuple[NDArray, float]:
    """Each node's centre, and the side of the cell that it has to itself."""
    columns = max(4, math.ceil(math.sqrt(count * CELLS_A_NODE * SHAPE)))
    rows = 1 if count == 1 else math.ceil(count * CELLS_A_NODE / columns)
    # Rows are staggered like bricks, so that fewer edges run through a third node.
    cells = np.array([(x + 0.5 + y % 2 / 2, y + 0.5) for y in range(rows) for x in range(columns)])
    free = _least_stress(_hops(count, edges))
    free = (free - free.min(axis=0) + 1e-9) / (np.ptp(free, axis=0) + 2e-9)
    wanted = cells.min(axis=0) + free * np.ptp(cells, axis=0)
    _, chosen = linear_sum_assignment(((wanted[:, None] - cells) ** 2).sum(axis=2))
    side = width / (columns + 0.5)
    return cells[chosen] * side, side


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
