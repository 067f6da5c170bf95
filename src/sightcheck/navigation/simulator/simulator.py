"""A robot in a scene. It draws only the frames that a command asks for."""

import math

from sightcheck.navigation.senses import Action, Command, Observation, Pose, Robot
from sightcheck.navigation.simulator.camera import Camera, Size
from sightcheck.navigation.simulator.labels import Labeller, Noise
from sightcheck.navigation.simulator.scene import Scene


class Simulator:
    def __init__(
        self,
        scene: Scene,
        robot: Robot = Robot(),  # noqa: B008  (it is frozen)
        labels: Noise | None = None,
        depth_size: Size = (128, 96),
        colour_size: Size = (640, 480),
        sliding: bool = True,
    ) -> None:
        self.scene, self.robot, self.floorplan = scene, robot, scene.floorplan(robot)
        self._camera = Camera(scene, robot)
        self._labeller = Labeller(scene, labels) if labels else None
        self._depth_size, self._colour_size, self._sliding = depth_size, colour_size, sliding

    def reset(self, pose: Pose) -> Observation:
        """Stand the robot on the nearest walkable place. The observation holds no frame."""
        self.pose = Pose(self.floorplan.snap(pose.position), pose.heading)
        return Observation(self.pose)

    def step(self, command: Command) -> Observation:
        (x, y, z), heading, collided = self.pose.position, self.pose.heading, False
        if command.action == Action.FORWARD:
            end = x - self.robot.step * math.sin(heading), y, z - self.robot.step * math.cos(heading)
            position, collided = self.floorplan.move((x, y, z), end, self._sliding)
            self.pose = Pose(position, heading)
        elif command.action in (Action.LEFT, Action.RIGHT):
            turn = math.radians(self.robot.turn_degrees) * (1 if command.action == Action.LEFT else -1)
            self.pose = Pose((x, y, z), math.remainder(heading + turn, math.tau))
        depth = detections = None
        if command.depth:
            depth, things = self._camera.look(self.pose, self._depth_size)
            detections = self._labeller.detect(self.pose, things) if self._labeller else None
        colour = self._camera.colour(self.pose, self._colour_size) if command.colour else None
        return Observation(self.pose, collided, depth, colour, detections)
