"""The three memories: working, progress and reflection."""

import math
from collections import deque
from dataclasses import dataclass, field

from sightcheck.navigation.harness.entities import Entity
from sightcheck.navigation.planners.protocol import Failure, Feedback, Subgoal
from sightcheck.navigation.senses import Point, Pose

SAME_GOAL = 0.75  # metres
RETRY_STEPS = 60  # by then the map may show another way
MOST_REFUSED_STOPS = 5


@dataclass
class WorkingMemory:
    hypotheses: dict[str, Entity] = field(default_factory=dict)
    panoramas: deque[list[str]] = field(default_factory=lambda: deque(maxlen=2))
    feedback: deque[Feedback] = field(default_factory=lambda: deque(maxlen=4))

    def forget(self, before_step: int, keep: str | None) -> None:
        self.hypotheses = {
            id: entity
            for id, entity in self.hypotheses.items()
            if entity.last_step >= before_step or id == keep
        }


class ProgressMemory:
    """The subgoals, of which one is active until the task ends, and what has happened since it began."""

    def __init__(self, subgoals: list[Subgoal], start: Pose) -> None:
        self.subgoals = [s.model_copy(update={"id": n, "status": "pending"}) for n, s in enumerate(subgoals)]
        self.floor = 0  # where the subgoals that have ended lead
        self._activate(self.subgoals[0], start, start.position)

    def _activate(self, subgoal: Subgoal, pose: Pose, here: Point) -> None:
        subgoal.status = "active"
        self.active = subgoal
        self.origin, self.began_at = pose.position, here
        self.course = pose.heading + math.radians(subgoal.bearing or 0)
        self.walked = 0.0

    @property
    def left(self) -> int:
        return len(self.subgoals) - 1 - self.active.id

    def advance(self, entry: Pose, here: Point, floor: int, completed: bool) -> None:
        """A turn in the next subgoal is counted from `entry`."""
        self.active.status = "completed" if completed else "blocked"
        if self.active.floors:
            self.floor = floor
        self._activate(self.subgoals[self.active.id + 1], entry, here)


class ReflectionMemory:
    def __init__(self) -> None:
        self.failures: list[Failure] = []
        self._goals: list[Point] = []

    def record(self, failure: Failure, goal: Point) -> None:
        self.failures.append(failure)
        self._goals.append(goal)

    def about(self, target: str, position: Point) -> list[Failure]:
        """Ids of one kind at one spot are one goal, so a new id does not clear its record."""
        return [
            failure
            for failure, goal in zip(self.failures, self._goals, strict=True)
            if failure.target == target
            or ((failure.target or " ")[0] == target[0] != "e" and math.dist(goal, position) <= SAME_GOAL)
        ]

    def bar(self, target: str, position: Point, step: int) -> Failure | None:
        """The failure that rules this goal out: a walk may be tried once more, but not at once."""
        failures = self.about(target, position)
        grave = [failure for failure in failures if failure.kind != "refused_stop"]
        if len(grave) > 1 or any(
            f.kind == "inconsistent_grounding" or step - f.step < RETRY_STEPS for f in grave
        ):
            return grave[-1]
        return failures[-1] if len(failures) >= MOST_REFUSED_STOPS else None
