"""Square cells over the ground. Rows run along +Z and columns along +X."""

import numpy as np

from sightcheck.navigation.senses import Point

CELL = 0.1

Cell = tuple[int, int]


def cells_of(places: np.ndarray) -> np.ndarray:
    """Rows of (x, z) as rows of (row, column)."""
    # Walls often lie on round numbers, and the nudge keeps rounding from scattering them over two cells.
    return np.floor(places[..., ::-1] / CELL + 0.01).astype(int)


def place_of(point: Point | np.ndarray) -> np.ndarray:
    """Points without their height."""
    return np.asarray(point, dtype=float)[..., ::2]


def grown(mask: np.ndarray, corners: bool = True) -> np.ndarray:
    """The mask and its neighbours. Shifting is many times quicker than SciPy's dilation."""
    tall = mask.copy()
    tall[1:] |= mask[:-1]
    tall[:-1] |= mask[1:]
    wide, source = tall.copy(), tall if corners else mask
    wide[:, 1:] |= source[:, :-1]
    wide[:, :-1] |= source[:, 1:]
    return wide


def widened(mask: np.ndarray, cells: int) -> np.ndarray:
    """Grown by about a disc."""
    for ring in range(cells):
        mask = grown(mask, corners=ring % 2 == 0)
    return mask


def disc(radius: float) -> np.ndarray:
    """The offsets of the cells within `radius` metres of one."""
    reach = int(radius / CELL)
    offsets = np.argwhere(np.ones((2 * reach + 1,) * 2)) - reach
    return offsets[np.hypot(*offsets.T) * CELL <= radius]
