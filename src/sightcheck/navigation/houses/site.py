"""A house as the simulator knows it: where a robot can stand, and what it sees from there."""

from math import pi
from random import Random

import numpy as np

from sightcheck.navigation.houses.house import House
from sightcheck.navigation.houses.parts import STOREY
from sightcheck.navigation.senses import Point, Pose, Robot
from sightcheck.navigation.simulator.camera import Camera

ROBOT = Robot()
GLANCE = (48, 36)  # pixels


class Site:
    def __init__(self, house: House, name: str) -> None:
        self.house, self.name, self.scene = house, name, house.scene(name)
        self.floorplan = self.scene.floorplan(ROBOT)
        self.camera = Camera(self.scene, ROBOT)
        points = self.floorplan.points
        self.level = points[np.abs(points[:, 1] - STOREY * np.round(points[:, 1] / STOREY)) < 0.05]

    @property
    def file(self) -> str:
        return f"scenes/{self.name}.glb"

    def any_pose(self, rng: Random) -> Pose:
        """On a floor, never on the stairs."""
        return pose_among(self.level, rng)

    def sees(self, pose: Pose) -> dict[str, float]:
        """The share of the frame that each named piece fills."""
        _, things = self.camera.look(pose, GLANCE)
        shares = np.bincount(things[things >= 0]) / things.size
        return {self.scene.things[index].name: float(shares[index]) for index in shares.nonzero()[0]}


def pose_among(points: np.ndarray, rng: Random) -> Pose:
    return Pose(as_point(points[rng.randrange(len(points))]), round(rng.uniform(-pi, pi), 4))


def as_point(row: np.ndarray) -> Point:
    x, y, z = (round(float(value), 3) for value in row)
    return x, y, z
