"""From the pixels of a depth frame to points in the world."""

import math

import numpy as np

from sightcheck.navigation.senses import Detection, Observation, Pose, Robot

MOST_PIXELS_A_SIDE = 160  # finer frames add nothing to cells of 10 cm
OBJECT_DEPTH = 1.0  # metres behind a box's nearest surface that still count as the object
ABOVE_THE_FLOOR = 0.05


def focal_length(width: int, robot: Robot) -> float:
    """In the pixels of a frame of that width."""
    return width / 2 / math.tan(math.radians(robot.view_degrees) / 2)


def thinned(depth: np.ndarray, robot: Robot) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The frame at a bounded size, 0 where it has no reading, and its columns' and rows' slopes."""
    height, width = depth.shape
    rows, columns = (_spread(side) for side in depth.shape)
    focal = focal_length(width, robot)
    kept = depth[rows][:, columns]
    kept = np.where((kept > 0) & (kept <= robot.max_depth), kept, 0).astype(np.float32)
    across, up = (columns + 0.5 - width / 2) / focal, (height / 2 - rows - 0.5) / focal
    return kept, across.astype(np.float32), up.astype(np.float32)


def _spread(side: int) -> np.ndarray:
    return np.linspace(0, side - 1, min(side, MOST_PIXELS_A_SIDE)).round().astype(int)


def to_world(pose: Pose, ahead: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Offsets from the robot as rows of (x, z)."""
    sin, cos = math.sin(pose.heading), math.cos(pose.heading)
    x, _, z = pose.position
    ahead, right = ahead.astype(float), right.astype(float)
    return np.stack([x - ahead * sin + right * cos, z - ahead * cos - right * sin], axis=-1)


def from_world(pose: Pose, x: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far ahead of the robot, and how far to its right."""
    sin, cos = math.sin(pose.heading), math.cos(pose.heading)
    east, south = x - pose.position[0], z - pose.position[2]
    return -east * sin - south * cos, east * cos - south * sin


def points_of(observation: Observation, detection: Detection, robot: Robot) -> np.ndarray:
    """Points on the visible surface of what was detected, one a row. There may be none."""
    if observation.depth is None:
        return np.empty((0, 3))
    depth, across, up = thinned(observation.depth, robot)
    down, along = ((_spread(side) + 0.5) / side for side in observation.depth.shape)
    heights = robot.camera_height + up[:, None] * depth
    if detection.mask is not None:
        rows, columns = detection.mask.shape
        chosen = detection.mask[(down * rows).astype(int)][:, (along * columns).astype(int)] & (depth > 0)
    else:
        box = detection.box
        inside = np.outer((down >= box.y0) & (down <= box.y1), (along >= box.x0) & (along <= box.x1))
        chosen = inside & (depth > 0) & (np.abs(heights) > ABOVE_THE_FLOOR)
        if chosen.any():
            # A box also holds what stands behind the object, and the edges of things in front of it.
            middle = chosen & np.outer(_inner(down, box.y0, box.y1), _inner(along, box.x0, box.x1))
            near = np.quantile(depth[middle if middle.any() else chosen], 0.25)
            chosen &= (depth > near - OBJECT_DEPTH / 4) & (depth < near + OBJECT_DEPTH)
    x, z = to_world(observation.pose, depth[chosen], (depth * across)[chosen]).T
    return np.column_stack([x, heights[chosen] + observation.pose.position[1], z])


def _inner(fractions: np.ndarray, start: float, end: float) -> np.ndarray:
    return np.abs(fractions - (start + end) / 2) <= (end - start) / 3
