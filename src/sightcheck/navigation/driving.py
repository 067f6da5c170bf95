"""The loop between an agent and a simulator."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol

from sightcheck.core.errors import SightcheckError
from sightcheck.navigation.senses import Action, Command, Observation, Pose

MOST_LOOKS = 100  # in a row, with no action


class Driver(Protocol):
    def act(self, observation: Observation) -> Command: ...


class World(Protocol):
    def reset(self, pose: Pose) -> Observation: ...

    def step(self, command: Command) -> Observation: ...


@dataclass(frozen=True, slots=True)
class Walk:
    poses: tuple[Pose, ...]  # the start, and then one for each action
    actions: tuple[Action, ...]
    collisions: int
    stopped: bool

    @property
    def length(self) -> float:
        return sum(math.dist(before.position, after.position) for before, after in pairwise(self.poses))


def drive(agent: Driver, simulator: World, start: Pose, max_steps: int = 500) -> Walk:
    """As in Habitat, turns and the stop are steps too. Sensing alone is free."""
    observation = simulator.reset(start)
    poses, collisions, looks = [observation.pose], 0, 0
    actions: list[Action] = []
    while len(actions) < max_steps and Action.STOP not in actions[-1:]:
        command = agent.act(observation)
        looks = looks + 1 if command.action is None else 0
        if looks > MOST_LOOKS:
            raise SightcheckError(
                f"The agent sensed {MOST_LOOKS} times after step {len(actions)}, and never acted."
            )
        observation = simulator.step(command)
        if command.action is not None:
            actions.append(command.action)
            poses.append(observation.pose)
            collisions += observation.collided
    return Walk(tuple(poses), tuple(actions), collisions, Action.STOP in actions[-1:])
