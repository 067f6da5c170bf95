"""All that passes between a planner and the harness. One protocol serves both kinds of task."""

from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from pydantic import BaseModel

from sightcheck.navigation.senses import Task

Tool = Literal[
    "observe",
    "observe_panorama",
    "retrieve_memory",
    "ground_target",
    "query_depth",
    "navigate_to",
    "backtrack",
    "request_stop",
]
Check = Literal[
    "arguments",
    "provenance",
    "freshness",
    "reachability",
    "subgoal",
    "past_failure",
    "stop_semantic",
    "stop_geometry",
    "stop_progress",
]
Outcome = Literal[
    "done", "not_found", "arrived", "interrupted", "collision", "unreachable", "no_progress", "refused"
]
FailureKind = Literal[
    "unreachable",
    "inconsistent_grounding",
    "collision",
    "no_progress",
    "failed_backtrack",
    "refused_stop",
]

LOST = 15.0  # metres walked on a subgoal, after which it may be given up

TOOLS: dict[Tool, str] = {
    "observe": "Look again: at the object `target`, from a new side if it is doubtful, or straight ahead.",
    "observe_panorama": "Turn on the spot to see all around. Each turn costs a step.",
    "retrieve_memory": "Recall the places and objects that fit `query`.",
    "ground_target": "Face the object `target`, or find `query` in this view, and outline it exactly.",
    "query_depth": "Measure the distance at `pixel` of this view. The spot becomes a target.",
    "navigate_to": "Walk to `target`, an object, frontier or spot. Give its `view` as `evidence`.",
    "backtrack": "Return to `target`, a place or where an object was seen. With none, undo the last walk.",
    "request_stop": "End the task beside the object `target`. Give its `view` as `evidence`.",
}


class Proposal(BaseModel):
    tool: Tool
    target: str | None = None  # an id from the context
    evidence: str | None = None  # the id of the view that shows the target
    query: str | None = None
    pixel: tuple[float, float] | None = None  # fractions across and down
    completes: int | None = None  # the subgoal that this declares done, before the tool runs
    abandons: int | None = None  # or gives up as blocked; with request_stop, the whole task
    reason: str = ""


class Ruling(BaseModel):
    accepted: bool
    check: Check | None = None  # the one that refused
    reason: str = ""
    advice: Tool | None = None  # the tool that may put it right


class Feedback(BaseModel):
    """What came of a proposal."""

    tool: Tool | None  # None when the planner's answer could not be read
    target: str | None = None
    outcome: Outcome
    check: Check | None = None
    detail: str = ""
    advice: Tool | None = None


class Subgoal(BaseModel):
    text: str
    landmark: str | None = None  # the object that it leads to
    doorway: bool = False  # it leads out of a room or into one
    room: str | None = None  # the one that it leads into
    bearing: int | None = None  # the way to set out, in degrees to the left of the heading then
    floors: int = 0  # 1 is upstairs, -1 downstairs
    status: Literal["pending", "active", "completed", "blocked"] = "pending"
    id: int = 0


class Target(BaseModel):
    """Something that a planner may name."""

    id: str
    kind: Literal["object", "frontier", "shadow", "stairs", "spot", "place"]  # shadow: behind furniture
    label: str = ""
    view: str | None = None  # the latest that showed it
    age: int = 0  # steps since that view
    distance: float | None = None  # metres on foot; None when the map knows no way
    bearing: int = 0  # degrees to the left of the heading
    floors: int = 0  # above the robot
    here: bool = False  # in the robot's room
    confidence: float = 0.0  # of an object's label
    sides: int = 0  # from which an object bore that label
    rival: str | None = None  # a label that it bore from more sides
    misfit: bool = False  # its size or its room speaks against that label
    faint: bool = False  # it was looked at, and its scores are too low for a stop
    outshone: bool = False  # another object bore that label with far higher scores
    last_guess: bool = False  # it is the likeliest, and the steps left only just lead there
    stand_in: bool = False  # they speak for what the task ends at, in its place
    doubtful: bool = False  # another side may yet show another label
    size: float = 0.0  # a frontier's width in metres
    off_course: int = 0  # degrees between it and the way that the active subgoal says to go
    near: list[str] = []  # labels of what shares its room or place
    failures: int = 0
    barred: bool = False  # its failures rule it out


class Failure(BaseModel):
    kind: FailureKind
    target: str | None
    place: str | None
    step: int
    evidence: str | None


class Situation(BaseModel):
    """What a planner is told. Every list is bounded, so it does not grow with the episode."""

    kind: Literal["object", "instruction"]
    task: str
    steps_left: int
    view: str  # the id of the current view
    subgoals: list[Subgoal]  # those around the active one
    subgoals_left: int  # after the active one
    walked: float  # metres since the active subgoal began
    new_room: bool = False  # the robot is not in the room where it began
    climbed: int = 0  # floors since the last subgoal that took the stairs
    unseen_degrees: int  # of the full circle, from this spot
    room: list[str] = []  # labels of what is in the robot's room
    objects: list[Target] = []
    frontiers: list[Target] = []
    places: list[Target] = []
    panoramas: list[list[str]] = []  # the labels in each of the latest
    feedback: list[Feedback] = []  # the latest last
    failures: list[Failure] = []

    @property
    def active(self) -> Subgoal | None:
        return next((subgoal for subgoal in self.subgoals if subgoal.status == "active"), None)


@dataclass(frozen=True)
class Context:
    situation: Situation
    picture: np.ndarray | None = None  # the current view in RGB, for a planner that `sees`


class UnreadableProposal(Exception):
    """A planner's answer was no proposal. The harness refuses it, says why, and asks again."""


class Planner(Protocol):
    @property
    def sees(self) -> bool:
        """Whether it needs the current view in colour."""

    def decompose(self, task: Task) -> list[Subgoal]:
        """The task's subgoals, in order."""

    def propose(self, context: Context) -> Proposal: ...
