"""One depth frame, read column by column from the bottom: ground for as long as a robot could walk it."""

from dataclasses import dataclass

import numpy as np

from sightcheck.navigation.mapping.grid import CELL, cells_of, place_of
from sightcheck.navigation.mapping.points import from_world, thinned, to_world
from sightcheck.navigation.senses import Pose, Robot

STEEPEST = 0.9  # rise over run: 42 degrees
# Steps that begin below the frame must rise this much and this high, or they may be a bed with a pillow.
FLIGHT_RISE, FLIGHT_HEIGHT = 0.3, 0.8
FLOOR_REACH = 2.3  # a floor's map holds ground up to this far above and below its level
ABOVE_THE_STEPS = 0.55  # lower than a banister, and more than the error in a flight's slope
NOISE = 0.03
LONGEST_VIEW = 10.0


@dataclass(frozen=True, slots=True)
class Scan:
    """Cells, as rows of (row, column), and the heights found in them."""

    clear: np.ndarray  # nothing stands in them, as far as the frame shows
    flat: np.ndarray  # ground was seen there, level with the feet
    drops: np.ndarray  # the view passed below the feet's level
    steps: np.ndarray
    step_heights: np.ndarray
    obstacles: np.ndarray
    obstacle_heights: np.ndarray


def scan(frame: np.ndarray, pose: Pose, robot: Robot, level: float, slope: np.ndarray | None) -> Scan:
    """`level` is the height of the floor whose map takes the scan. `slope` is of the flight underfoot."""
    on_stairs = slope is not None
    depth, across, up = thinned(frame, robot)
    depth, up = depth[::-1], up[::-1]
    feet = pose.position[1]
    heights = robot.camera_height + up[:, None] * depth
    ground, base = _ground(depth, across, heights, robot, on_stairs)
    on_this_floor = np.abs(heights + (feet - level)) <= FLOOR_REACH

    rest = (depth > 0) & ~ground
    obstacles = rest & _in_the_way(heights - (level - feet if on_stairs else 0), robot)
    # Above a flight only the first thing met is in the way: further on, the same heights are lintels.
    first = depth[rest.argmax(axis=0), np.arange(len(across))]
    beside_steps = rest & _in_the_way(heights - base, robot) & (np.abs(depth - first) < 0.3)
    obstacles |= beside_steps & (np.abs(base + feet - level) <= FLOOR_REACH)

    view = np.where(obstacles, depth, min(robot.max_depth - CELL, LONGEST_VIEW)).min(axis=0)
    last_step = np.where(ground & on_this_floor, depth, 0).max(axis=0)
    view = np.where(base > robot.climb, np.minimum(view, last_step), view)

    steps = ground & on_this_floor & (on_stairs | (np.abs(heights) > 2 * NOISE))
    right = depth * across
    if slope is not None:
        # A banister's top falls away like the steps below it. As ground, it would hide its own side.
        flight = (to_world(pose, depth, right) - place_of(pose.position)) @ slope
        lowest = level - feet if level < feet else -np.inf
        steps &= (flight >= 0) | (heights < np.maximum(flight, lowest) + ABOVE_THE_STEPS)
    clear, flat, drops = _floor_cells(pose, robot, depth, across, up, heights, view)
    if on_stairs:  # the feet are level with no floor, and all that lies below them would be a drop
        flat = drops = flat[:0]
    return Scan(
        clear,
        flat,
        drops,
        cells_of(to_world(pose, depth[steps], right[steps])),
        heights[steps] + feet,
        cells_of(to_world(pose, depth[obstacles], right[obstacles])),
        heights[obstacles] + feet,
    )


def _in_the_way(above_ground: np.ndarray, robot: Robot) -> np.ndarray:
    return (above_ground > robot.climb + NOISE) & (above_ground <= robot.height + NOISE)


def _ground(
    depth: np.ndarray, across: np.ndarray, heights: np.ndarray, robot: Robot, on_stairs: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The pixels that steps of at most `climb` lead to, and the height at which each column's end."""
    above_slope = heights - STEEPEST * depth * np.hypot(1, across)
    lowest = np.minimum(np.minimum.accumulate(above_slope, axis=0), 0)
    walked = np.logical_and.accumulate((depth > 0) & (above_slope - lowest <= robot.climb + NOISE), axis=0)
    last = np.where(walked, above_slope, np.inf).argmin(axis=0)
    base = heights[last, np.arange(len(across))]
    raised = walked[0] & (heights[0] > robot.climb)
    # A column that meets a flight's side after one tread borrows the proof of its neighbours.
    rising = walked[0] & (base - heights[0] >= FLIGHT_RISE) & (base >= FLIGHT_HEIGHT)
    surfaces = np.cumsum(~raised | (np.abs(np.diff(heights[0], prepend=0)) > robot.climb + NOISE))
    proven = np.isin(surfaces, surfaces[rising | np.append(rising[1:], False)])
    trusted = walked[0] & (on_stairs | ~raised | proven)
    return trusted & (np.arange(len(depth))[:, None] <= last), np.where(trusted, base, 0)


def _floor_cells(
    pose: Pose,
    robot: Robot,
    depth: np.ndarray,
    across: np.ndarray,
    up: np.ndarray,
    heights: np.ndarray,
    view: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Looks each cell up in the frame, since far floor has fewer pixels than cells."""
    far = min(max(view.max(), depth.max()), LONGEST_VIEW)
    outline = cells_of(to_world(pose, np.array([0, far, far]), far * np.array([0, across[0], across[-1]])))
    low, high = outline.min(axis=0), outline.max(axis=0) + 1
    x, z = ((np.arange(low[axis], high[axis]) + 0.5) * CELL for axis in (1, 0))
    ahead, right = from_world(pose, x[None, :], z[:, None])
    framed = (ahead > 0) & (ahead <= far) & (np.abs(right) <= ahead * across[-1])
    cells, ahead, right = np.argwhere(framed) + low, ahead[framed], right[framed]

    column = _nearest_above(across, right / ahead - (across[-1] - across[0]) / len(across) / 2)
    row = _nearest_above(up, -robot.camera_height / ahead)
    found, height = depth[row, column], heights[row, column]
    clear = ahead < view[column]
    # Floor too near to be in the frame takes the bottom row's word: it is clear unless that row falls away.
    in_frame = -robot.camera_height / ahead >= up[0]
    flat = in_frame & (found >= ahead) & (np.abs(height) < 2 * NOISE)
    falls = np.where(found > 0, height < -robot.climb - NOISE, ahead < 0.7 * robot.max_depth)
    return cells[clear], cells[flat], cells[clear & falls]


def _nearest_above(slopes: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    spacing = (slopes[-1] - slopes[0]) / max(len(slopes) - 1, 1) or 1.0
    return np.ceil((wanted - slopes[0]) / spacing).clip(0, len(slopes) - 1).astype(int)
