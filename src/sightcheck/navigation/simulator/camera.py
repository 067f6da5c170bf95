"""What a level pinhole camera sees."""

import math
from functools import lru_cache

import numpy as np

from sightcheck.navigation.senses import Pose, Robot
from sightcheck.navigation.simulator.rays import Hits
from sightcheck.navigation.simulator.scene import Scene

Size = tuple[int, int]  # width, height
SKY = (205, 220, 235)
SUN = np.array([0.35, 0.85, 0.4], np.float32)


@lru_cache(8)
def _rays(size: Size, view_degrees: float) -> np.ndarray:
    """Through the pixels' centres. Each goes 1 along the axis, so a hit's distance is its depth."""
    width, height = size
    pixel = 2 * math.tan(math.radians(view_degrees) / 2) / width
    row, column = np.indices((height, width)).reshape(2, -1) + 0.5
    rays = [(column - width / 2) * pixel, (height / 2 - row) * pixel, np.full(row.shape, -1)]
    return np.stack(rays, axis=1).astype(np.float32)


class Camera:
    def __init__(self, scene: Scene, robot: Robot) -> None:
        self._scene, self._robot = scene, robot

    def look(self, pose: Pose, size: Size) -> tuple[np.ndarray, np.ndarray]:
        """Depth, with 0 for no reading, and each pixel's index into the scene's things, with -1 for none."""
        hits, _ = self._cast(pose, size)
        depth = np.where(hits.distance <= self._robot.max_depth, hits.distance, np.float32(0))
        things = np.where(hits.face < 0, -1, self._scene.thing_of_face.take(hits.face))
        return depth.reshape(size[::-1]), things.reshape(size[::-1])

    def colour(self, pose: Pose, size: Size) -> np.ndarray:
        """Lit from above and from the camera, with no shadows."""
        hits, rays = self._cast(pose, size)
        normals = self._scene.normals.take(hits.face, axis=0)
        facing = np.einsum("ij,ij->i", normals, rays) / np.sqrt(np.einsum("ij,ij->i", rays, rays))
        light = 0.72 + 0.25 * np.abs(facing) - 0.16 * np.sign(facing) * (normals @ SUN)
        colours = self._scene.paint.at(hits.face, hits.u, hits.v) * light[:, None]
        colours[hits.face < 0] = SKY
        return colours.clip(0, 255).astype(np.uint8).reshape(*size[::-1], 3)

    def _cast(self, pose: Pose, size: Size) -> tuple[Hits, np.ndarray]:
        cos, sin = math.cos(pose.heading), math.sin(pose.heading)
        turn = np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]], np.float32)
        rays = _rays(size, self._robot.view_degrees) @ turn
        eye = np.add(pose.position, (0, self._robot.camera_height, 0), dtype=np.float32)
        return self._scene.sight.cast(eye, rays), rays
