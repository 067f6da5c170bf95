"""The record of an episode. Turns are appended to a log as they end, and the whole is written once."""

from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image
from pydantic import BaseModel, Field, ValidationError

from sightcheck.core.errors import InputError
from sightcheck.core.files import atomic_file, write_text
from sightcheck.navigation.harness.layers import Layers
from sightcheck.navigation.planners.protocol import Feedback, Proposal, Ruling, Subgoal
from sightcheck.navigation.senses import Action, Point, Robot, Task

TRACE = "trace.json"
LOG = "turns.jsonl"

Status = Literal["running", "stopped", "gave up", "out of steps"]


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
    """A floor of the agent's map: grey is unknown, white free, black blocked. Rows run along +Z."""

    height: float
    corner: tuple[float, float]  # X and Z of the top left
    cell: float
    picture: str = Field(pattern=r"^floors/\d+\.png$")


class Thing(BaseModel):
    id: str
    label: str
    position: Point
    confidence: float


class Trace(BaseModel):
    version: Literal[1] = 1
    task: Task
    robot: Robot
    layers: Layers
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


class Recorder:
    """Keeps a trace in a folder. Each turn is written twice at most, however long the episode."""

    def __init__(self, folder: Path, trace: Trace) -> None:
        self.folder = folder
        for former in [folder / LOG, *folder.glob("frames/v*.jpg"), *folder.glob("floors/[0-9]*.png")]:
            former.unlink(missing_ok=True)
        write_text(folder / TRACE, trace.model_dump_json())

    def keep(self, name: str, pixels: np.ndarray) -> str:
        with atomic_file(self.folder / name) as draft:
            Image.fromarray(pixels).save(draft, "PNG" if name.endswith(".png") else "JPEG")
        return name

    def append(self, turn: Turn) -> None:
        with (self.folder / LOG).open("a", encoding="utf-8") as log:
            log.write(turn.model_dump_json() + "\n")

    def finish(self, trace: Trace) -> None:
        write_text(self.folder / TRACE, trace.model_dump_json())
        (self.folder / LOG).unlink(missing_ok=True)


def read_trace(folder: Path) -> Trace:
    """Of a finished episode, or of one that is running or was killed."""
    try:
        trace = Trace.model_validate_json((folder / TRACE).read_bytes())
        if not trace.turns and (folder / LOG).exists():
            *whole_lines, _ = (folder / LOG).read_bytes().split(b"\n")
            trace.turns = [Turn.model_validate_json(line) for line in whole_lines]
    except FileNotFoundError:
        raise InputError(f"{folder / TRACE}: no such file.") from None
    except ValidationError:
        raise InputError(f"{folder / TRACE}: not the trace of a navigation in format version 1.") from None
    return trace
