"""What a guide would point out along a route: turns, landmarks in view, doorways and stairs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import atan2, degrees
from random import Random
from typing import Literal

import numpy as np

from sightcheck.navigation.houses.parts import Furniture, Room
from sightcheck.navigation.houses.site import Site
from sightcheck.navigation.houses.solids import AXES
from sightcheck.navigation.senses import Point, Pose, angle_to, heading_to

AHEAD, BEHIND = 40, 140  # degrees
LANDMARK_REACH = 1.5  # from the route
NOTICED = 0.01  # of the frame
Side = Literal["ahead", "left", "right", "around"]


@dataclass(frozen=True, slots=True)
class Cue:
    kind: Literal["turn", "pass", "towards", "door", "up", "down", "stop"]
    side: Side = "ahead"
    piece: Furniture | None = None
    rooms: tuple[str, str] = ("", "")  # on the near and the far side of a door


def cues_along(site: Site, start: Pose, route: Sequence[Point], last: Furniture, rng: Random) -> list[Cue]:
    """Each turn is from the way that the robot faces as it starts, enters a room or leaves the stairs."""
    legs = [(room, list(points)) for room, points in groupby(route, site.house.room_at)]
    heading, cues = start.heading, []
    for number, (room, points) in enumerate(legs):
        onward = legs[number + 1][0] if number + 1 < len(legs) else None
        points = [point for point in points if not _on_stairs(site, point)] or points
        side = _side(Pose(points[0], heading), points[-1] if onward else last.position)
        cues.append(Cue("turn", side))
        if landmarks := list(_landmarks(site, room, points, last)):
            cues.append(rng.choice(landmarks))
        if onward is None:
            cues.append(Cue("stop", piece=last))
        elif onward.floor == room.floor:
            cues.append(Cue("door", side, rooms=(room.kind, onward.kind)))
            heading = _heading_through(room, onward)
        else:
            up = onward.floor > room.floor
            cues.append(Cue("up" if up else "down"))
            x, z = AXES[site.house.stairs[0].towards]
            heading = atan2(-x, -z) if up else atan2(x, z)
    return cues


def _on_stairs(site: Site, point: Point) -> bool:
    return any(stairs.area.holds(point[0], point[2]) for stairs in site.house.stairs)


def _side(pose: Pose, point: Point) -> Side:
    turn = degrees(angle_to(pose, point))
    return (
        "ahead" if abs(turn) < AHEAD else "around" if abs(turn) > BEHIND else "left" if turn > 0 else "right"
    )


def _heading_through(room: Room, onward: Room) -> float:
    x = (room.x1 == onward.x0) - (room.x0 == onward.x1)
    z = (room.z1 == onward.z0) - (room.z0 == onward.z1)
    return atan2(-x, -z)


def _landmarks(site: Site, room: Room, points: Sequence[Point], last: Furniture) -> Iterator[Cue]:
    """Pieces near the route that the camera shows to a robot that walks it, looking ahead."""
    poses = [Pose(a, heading_to(a, b)) for a, b in zip(points, points[2:], strict=False)]
    views = [site.sees(pose) for pose in poses[::2]]
    for name, piece in site.house.named.items():
        if site.house.room_of(piece) != room or (
            piece.label == last.label and site.house.room_of(last) == room
        ):
            continue
        distances = piece.area.distances(np.array(points))
        nearest = int(distances.argmin())
        seen = any(view.get(name, 0) >= NOTICED for view in views[: (nearest + 1) // 2])
        if not seen or distances[nearest] > LANDMARK_REACH:
            continue
        if nearest < len(poses):
            left = angle_to(poses[nearest], piece.position) > 0
            yield Cue("pass", "left" if left else "right", piece)
        elif _side(poses[0], piece.position) == "ahead":
            yield Cue("towards", piece=piece)
