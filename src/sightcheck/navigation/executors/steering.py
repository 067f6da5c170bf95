"""The heading, among those that whole turns give, whose next step gains most on a route."""

import math
from collections.abc import Collection

import numpy as np

from sightcheck.navigation.mapping.floor import Floor
from sightcheck.navigation.mapping.grid import CELL, cells_of, place_of
from sightcheck.navigation.mapping.marching import Field
from sightcheck.navigation.senses import Pose

FIRST_TURN = 0.05  # what turning at all, and each radian of it, must gain, as a share of the best step's gain
A_RADIAN = 0.06
CORNERS = np.array([(0, 0), (0, 1), (1, 0), (1, 1)])


def turns_to_make(floor: Floor, field: Field, pose: Pose, barred: Collection[float]) -> int | None:
    """Left is positive. None if no step is open. `barred` are headings that failed from here."""
    turn = math.radians(floor.robot.turn_degrees)
    most = math.ceil(math.pi / turn - 1e-6)
    turns = np.arange(-most, most + 1)
    headings = pose.heading + turns * turn
    strides = -floor.robot.step * np.column_stack([np.sin(headings), np.cos(headings)])
    here = place_of(pose.position)
    ends = here + strides
    costs = _costs_at(field, np.vstack([here, ends]))
    gains = costs[0] - costs[1:]
    is_open = np.isfinite(gains) & ~floor.blocked[floor.index(cells_of(here + strides / 2))]
    for heading in barred:
        is_open &= np.cos(headings - heading) < math.cos(turn / 2)
    roomy = is_open & floor.passable[floor.index(cells_of(ends))]
    # In a narrow gap every step may end within a wall's margin, which is wider than it need be.
    if (roomy & (gains > 0)).any():
        is_open = roomy
    if not is_open.any():
        return None
    scale = max(gains[is_open].max(), floor.robot.step)
    scores = gains - scale * (FIRST_TURN * (turns != 0) + A_RADIAN * np.abs(turns) * turn)
    return int(turns[np.where(is_open, scores, -np.inf).argmax()])


def _costs_at(field: Field, places: np.ndarray) -> np.ndarray:
    """Interpolated between cells. One that cannot be entered counts as a little dearer than the dearest."""
    exact = places[:, ::-1] / CELL - 0.5
    first = np.floor(exact).astype(int)
    cells = first[:, None] + CORNERS
    costs = field.at(cells[..., 0], cells[..., 1])
    known = np.isfinite(costs)
    dearest = np.where(known, costs, 0).max(axis=1, keepdims=True)
    weights = (1 - np.abs(exact[:, None] - cells)).prod(axis=2)
    blended = (np.where(known, costs, dearest + 2 * CELL) * weights).sum(axis=1)
    return np.where(known.any(axis=1), blended, np.inf)
