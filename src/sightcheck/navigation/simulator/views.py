"""The places from which an object counts as found."""

import numpy as np

from sightcheck.navigation.senses import Point, Robot
from sightcheck.navigation.simulator.scene import Scene, Thing
from sightcheck.navigation.simulator.survey import CELL

TARGETS = 12
HIGHEST = 2.0  # above the feet: what is higher stands on another floor


def view_points(scene: Scene, robot: Robot, thing: Thing, reach: float = 1.0) -> list[Point]:
    """Walkable places, 10 cm apart, within reach of the object's box and with a line of sight to it."""
    points, number = scene.floorplan(robot).points, scene.things.index(thing)
    points = points[(points[:, 1] > thing.low[1] - HIGHEST) & (points[:, 1] < thing.low[1] + 2 * robot.climb)]
    flat = points[:, ::2]
    points = points[np.linalg.norm(flat - flat.clip(thing.low[::2], thing.high[::2]), axis=1) <= reach]
    centres = scene.triangles[scene.thing_of_face == number].mean(1)
    if not len(points) or not len(centres):
        return []
    points = points[(np.rint((points[:, ::2] - points[0, ::2]) / CELL) % 2 == 0).all(1)]
    targets = centres[np.linspace(0, len(centres) - 1, TARGETS).astype(int)]
    eyes = np.repeat(np.add(points, (0, robot.camera_height, 0)), TARGETS, axis=0)
    faces = scene.sight.cast(eyes, np.tile(targets, (len(points), 1)) - eyes).face
    seen = ((faces >= 0) & (scene.thing_of_face[faces] == number)).reshape(-1, TARGETS).any(1)
    return [(x, y, z) for x, y, z in points[seen].round(4).tolist()]
