"""All that passes between a robot and its agent, in Habitat's conventions: metres, Y up, -Z forward."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

import numpy as np

from sightcheck.core.regions import Box

Point = tuple[float, float, float]
MOST_STEPS = 5000  # of an episode


class Action(IntEnum):
    STOP = 0
    FORWARD = 1
    LEFT = 2
    RIGHT = 3


@dataclass(frozen=True, slots=True)
class Pose:
    position: Point  # of the feet
    heading: float  # radians about +Y: 0 faces -Z, and a left turn adds


@dataclass(frozen=True, slots=True)
class Robot:
    step: float = 0.25
    turn_degrees: float = 30.0
    radius: float = 0.18
    height: float = 0.88
    climb: float = 0.2  # the highest stair that it takes
    camera_height: float = 0.88  # the camera is level
    view_degrees: float = 79.0  # across; frames of any size span it, with square pixels
    max_depth: float = 5.0


@dataclass(frozen=True, slots=True)
class Task:
    kind: Literal["object", "instruction"]
    text: str
    max_steps: int = 500


@dataclass(frozen=True, slots=True)
class Detection:
    label: str
    score: float
    box: Box
    mask: np.ndarray | None = None  # booleans over the whole frame, at any size


@dataclass(frozen=True, slots=True)
class Command:
    """With no action the robot stands still and only senses, which costs no step."""

    action: Action | None
    depth: bool = False  # what the next observation must hold
    colour: bool = False


@dataclass(frozen=True, slots=True)
class Observation:
    pose: Pose
    collided: bool = False
    depth: np.ndarray | None = None  # float32 metres along the camera's axis; 0 is no reading
    colour: np.ndarray | None = None  # RGB bytes, perhaps larger than the depth frame
    detections: Sequence[Detection] | None = None  # with depth, if the robot has its own detector


def heading_to(origin: Point, point: Point) -> float:
    return math.atan2(origin[0] - point[0], origin[2] - point[2])


def angle_to(pose: Pose, point: Point) -> float:
    """The shorter turn that faces the point. Left is positive."""
    return math.remainder(heading_to(pose.position, point) - pose.heading, math.tau)
