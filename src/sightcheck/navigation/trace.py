"""The record of an episode."""

# ruff: noqa: RUF012  (pydantic copies defaults, but ruff does not see that SavedTrace is its model)

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from sightcheck.core.errors import InputError
from sightcheck.core.files import write_text
from sightcheck.core.traces import TRACE, SavedTrace
from sightcheck.navigation.harness.layers import Layers
from sightcheck.navigation.planners.protocol import Feedback, Proposal, Ruling, Subgoal
from sightcheck.navigation.senses import Action, Point, Robot, Task

LOG = "turns.jsonl"

Status = Literal["running", "stopped", "gave up", "out of steps", "broken off"]


class Step(BaseModel):
    """An action, and the pose that it was taken from."""

    position: Point
    heading: float
    action: Action
    collided: bool = False


class Seen(BaseModel):
    label: str
    score: float
    box: tuple[float, float, float, float]  # fractions


class Frame(BaseModel):
    """The view in which a proposal was made."""

    view: str
    picture: str | None = Field(None, pattern=r"^frames/v\d+\.jpg$")  # relative to the trace
    seen: list[Seen] = []


class Turn(BaseModel):
    """A proposal, the harness's ruling, and what followed."""

    step: int  # actions before it
    position: Point
    heading: float
    subgoal: int | None
    frame: Frame
    proposal: Proposal | None  # None when the planner's answer could not be read
    ruling: Ruling
    goal: Point | None = None  # where the proposal's target is
    label: str = ""  # and what it is
    steps: list[Step] = []
    feedback: Feedback | None = None  # None when the episode ended first


class FloorPicture(BaseModel):
    """A floor of the agent's map, in the colours of mapping/pictures.py. Rows run along +Z."""

    height: float
    corner: tuple[float, float]  # X and Z of the top left
    cell: float
    picture: str = Field(pattern=r"^floors/\d+\.png$")


class Thing(BaseModel):
    id: str
    label: str
    position: Point
    confidence: float


class Trace(SavedTrace):
    kind = "a navigation"

    task: Task
    robot: Robot
    layers: Layers
    models: dict[str, str] = {}  # by role
    status: Status = "running"
    subgoals: list[Subgoal] = []
    turns: list[Turn] = []
    floors: list[FloorPicture] = []
    objects: list[Thing] = []
    notices: list[str] = []

    @property
    def steps(self) -> list[Step]:
        return [step for turn in self.turns for step in turn.steps]

    @property
    def refusals(self) -> list[Ruling]:
        return [turn.ruling for turn in self.turns if not turn.ruling.accepted]

    def settings(self) -> dict[str, object]:
        return {"task": self.task, "layers": self.layers, **self.models}

    def write(self, file: Path) -> None:
        write_text(file, self.model_dump_json())  # on one line, since it holds hundreds of steps


def read_trace(folder: Path) -> Trace:
    """Of a finished episode, or of one that is running or was killed."""
    trace = Trace.read(folder / TRACE)
    if not trace.turns and (folder / LOG).exists():
        *whole_lines, _ = (folder / LOG).read_bytes().split(b"\n")
        try:
            trace.turns = [Turn.model_validate_json(line) for line in whole_lines]
        except ValidationError:
            raise InputError(
                f"{folder / LOG}: a line is not a turn. Move it, or use another folder."
            ) from None
    return trace
