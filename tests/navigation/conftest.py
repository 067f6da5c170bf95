import math

import pytest

from sightcheck.navigation.executors.marching import MarchingExecutor
from sightcheck.navigation.executors.protocol import Outcome
from sightcheck.navigation.houses.house import House
from sightcheck.navigation.houses.parts import Room, Stairs
from sightcheck.navigation.mapping.map import Map
from sightcheck.navigation.senses import Action, Command, Pose, Robot
from sightcheck.navigation.simulator.simulator import Simulator


class Rover:
    """A map and an executor on the real simulator, with no harness. It starts facing +X."""

    def __init__(self, scene, position, robot=None, executor=MarchingExecutor, **simulation):
        robot = robot or Robot()
        self.simulator, self.map = Simulator(scene, robot, **simulation), Map(robot)
        self.executor, self.actions, self.walked, self.collisions = executor(self.map), [], 0.0, 0
        self.observation = self.simulator.reset(Pose(position, -math.pi / 2))
        self.do(Command(None, depth=True))

    @property
    def position(self):
        return self.observation.pose.position

    def do(self, command):
        before, self.observation = self.position, self.simulator.step(command)
        self.map.update(self.observation)
        self.actions.append(command.action)
        self.walked += math.dist(before, self.position)
        self.collisions += self.observation.collided

    def look_around(self):
        for turn in range(round(360 / self.map.robot.turn_degrees)):
            self.do(Command(Action.LEFT, depth=turn % 2 == 0))

    def go(self, goal, within=0.25):
        self.executor.start(goal, within)
        for _ in range(600):
            if isinstance(answer := self.executor.step(self.observation), Outcome):
                return answer
            self.do(answer)
        pytest.fail("The walk never ended.")


@pytest.fixture(scope="session")
def rover():
    return Rover


@pytest.fixture(scope="session")
def stairwell():
    """Two halls, one above the other. The flight rises along +X from x = 1.6 to x = 6.1."""
    halls = tuple(Room("hall", 0, 0, 7.6, 2.8, floor=floor) for floor in (0, 1))
    return House(halls, stairs=(Stairs(1.6, 0.72),)).scene()
