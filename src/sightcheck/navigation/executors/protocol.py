"""What the harness needs of any executor."""

import math
from enum import StrEnum
from typing import Protocol

from sightcheck.navigation.senses import Action, Command, Observation, Point, Pose, Robot, angle_to


class Outcome(StrEnum):
    ARRIVED = "arrived"
    COLLISION = "collision"
    UNREACHABLE = "unreachable"
    NO_PROGRESS = "no_progress"


class Executor(Protocol):
    def start(self, goal: Point, within: float = 0.25) -> None:
        """Drops any earlier goal."""

    def step(self, observation: Observation) -> Command | Outcome:
        """The next command, or how the walk ended. The map has already taken the observation."""


def turns_toward(pose: Pose, point: Point, robot: Robot) -> int:
    """How many turns face the point best. Left is positive."""
    # Halfway between two headings, the nearer one wins, or the robot would turn back and forth.
    return round(math.degrees(angle_to(pose, point)) / robot.turn_degrees * (1 - 1e-6))


def turn_toward(pose: Pose, point: Point, robot: Robot) -> Action | None:
    """None once no turn would face the point better."""
    if not (turns := turns_toward(pose, point, robot)):
        return None
    return Action.LEFT if turns > 0 else Action.RIGHT
