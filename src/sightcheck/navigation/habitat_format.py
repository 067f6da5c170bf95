"""The fields that we read of Habitat's episode files, and each benchmark's rules."""

import gzip
import zlib
from dataclasses import astuple
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, field_validator

from sightcheck.core.errors import InputError
from sightcheck.core.reading.faults import first_fault
from sightcheck.navigation.senses import MOST_STEPS, Point, Robot

T = TypeVar("T")
MOST_BYTES = 2 << 30  # of one file, unpacked


class _Fields(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)


class Rules(_Fields):
    """Habitat keeps these in a task's configuration. Our own files carry them."""

    robot: Robot
    success_distance: float
    sliding: bool
    max_steps: int = Field(500, ge=1, le=MOST_STEPS)

    @field_validator("robot")
    @classmethod
    def _can_move(cls, robot: Robot) -> Robot:
        if robot.turn_degrees < 1 or not all(0.01 <= value < 180 for value in astuple(robot)):
            raise ValueError("each measure is from 0.01 to below 180, and a turn at least 1 degree")
        return robot


R2R = Rules(
    robot=Robot(turn_degrees=15, radius=0.1, height=1.5, camera_height=1.25, view_degrees=90, max_depth=10),
    success_distance=3,
    sliding=True,
)
RXR = Rules(robot=Robot(), success_distance=3, sliding=False)
HM3D = Rules(robot=Robot(), success_distance=0.1, sliding=False)
# The Stretch robot, with HarnessVLN's wide camera in place of its 42-degree upright one.
OVON = Rules(robot=Robot(radius=0.17, height=1.41, camera_height=1.31), success_distance=0.25, sliding=True)


class Place(_Fields):
    position: Point


class ViewPoint(_Fields):
    agent_state: Place


class Goal(Place):
    view_points: list[ViewPoint] | None = None


class Instruction(_Fields):
    instruction_text: str
    language: str | None = None  # only in RxR


class Info(_Fields):
    geodesic_distance: Annotated[float, Field(allow_inf_nan=True)] | None = None


class StoredEpisode(_Fields):
    episode_id: str
    scene_id: str
    start_position: Point
    start_rotation: tuple[float, float, float, float]
    info: Info | None = None
    goals: list[Goal] | None = None
    instruction: Instruction | None = None
    object_category: str | None = None
    children_object_categories: list[str] | None = None  # only in OVON

    @property
    def rules(self) -> Rules:
        if self.instruction:
            return RXR if self.instruction.language else R2R
        return OVON if "children_object_categories" in self.model_fields_set else HM3D


class Own(_Fields):
    """Ours, at the top of the file, since Habitat refuses an episode with a field that it does not know."""

    version: Literal[1] = 1
    rules: dict[str, Rules]  # by episode id


class EpisodeFile(_Fields):
    episodes: list[StoredEpisode]
    goals_by_category: dict[str, list[Goal]] = {}
    sightcheck: Own | None = None


class Truth(_Fields):
    locations: list[Point]


def read_as(shape: type[T], path: Path) -> T:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            file.seek(MOST_BYTES)  # which unpacks, and keeps nothing
            if file.read(1):
                raise InputError(
                    f"{path}: it unpacks to more than {MOST_BYTES >> 30} GiB. Split it by scene."
                )
            file.seek(0)
            return TypeAdapter(shape).validate_json(file.read().decode("utf-8-sig"))
    except MemoryError:
        raise InputError(f"{path}: too large for the memory that is free. Split it by scene.") from None
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        raise InputError(f"{path}: it cannot be read ({error}).") from None
    except ValidationError as error:
        raise InputError(f"{path}, {first_fault(error, 'the whole file')}.") from None
