"""What a robot sends, and what it gets."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from sightcheck.navigation.senses import Action, Robot
from sightcheck.navigation.trace import Status
from sightcheck.server.schemas import Encoded

LONGEST_SIDE, SHORTEST_SIDE, MOST_DETECTIONS = 2048, 16, 100
Coordinate = Annotated[float, Field(gt=-1e5, lt=1e5, allow_inf_nan=False)]
Side = Annotated[int, Field(ge=SHORTEST_SIDE, le=LONGEST_SIDE)]
USUAL = Robot()


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Body(_Strict):
    """In metres and degrees. The camera is level, and above the robot's middle."""

    step: float = Field(USUAL.step, ge=0.05, le=1)
    turn_degrees: float = Field(USUAL.turn_degrees, ge=5, le=45)
    radius: float = Field(USUAL.radius, ge=0.05, le=1)
    height: float = Field(USUAL.height, ge=0.3, le=2.5)
    climb: float = Field(USUAL.climb, ge=0.02, le=0.5, description="The highest stair that it takes")
    camera_height: float = Field(USUAL.camera_height, ge=0.1, le=2.5)
    view_degrees: float = Field(USUAL.view_degrees, ge=45, le=120, description="Across")
    max_depth: float = Field(USUAL.max_depth, ge=2, le=10)


class Opening(_Strict):
    """Give `goal` or `instruction`."""

    goal: str | None = Field(None, description="An object to find")
    instruction: str | None = None
    robot: Body = Field(default_factory=lambda: Body.model_validate({}))
    max_steps: int | None = Field(None, description="By default 500")
    layers: list[str] | None = Field(None, description="Of memory, graph and stop_gate. By default all.")
    own_detector: bool = Field(False, description="The robot sends detections with each depth frame")


class Packed(_Strict):
    """An array's bytes, row after row from the top, compressed with zlib, in base64."""

    width: Side
    height: Side
    data: Encoded


class Detected(_Strict):
    label: str = Field(min_length=1, max_length=100)
    score: float = Field(ge=0, le=1, description="0.5 is doubtful")
    box: tuple[float, float, float, float] = Field(description="[x0, y0, x1, y1] in fractions of the frame")
    mask: Packed | None = Field(None, description="A byte a pixel over the whole frame; 0 is outside")


class Posted(_Strict):
    number: int = Field(ge=0, description="0 for the first, then one more each time. A retry keeps it.")
    position: tuple[Coordinate, Coordinate, Coordinate] = Field(description="Of the feet, with Y up")
    heading: FiniteFloat = Field(description="Radians: 0 faces -Z, and a left turn adds")
    collided: bool = False
    depth: Packed | None = Field(None, description="Little-endian float32 metres along the camera's axis")
    colour: Packed | None = Field(None, description="RGB bytes")
    detections: list[Detected] | None = Field(None, max_length=MOST_DETECTIONS, fail_fast=True)


class Commanded(BaseModel):
    action: Action | None = Field(description="0 stop, 1 forward, 2 left, 3 right; null to sense in place")
    depth: bool = Field(description="Whether the next observation must hold depth")
    colour: bool
    status: Status = Field(description="With action 0, why. `stopped` is the agent's belief, and no score.")


class EpisodeState(BaseModel):
    id: str
    open: bool = Field(description="Whether it takes observations")
    status: Status
    detail: str | None = Field(description="Why it ended, unless the agent ended it")
    steps: int
    refusals: int
    models: dict[str, str] = Field(description="By role")
    notices: list[str]
