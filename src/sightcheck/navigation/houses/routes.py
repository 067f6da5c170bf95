"""Episodes of instruction following."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, groupby, pairwise
from math import dist
from random import Random

import numpy as np

from sightcheck.navigation.episodes import Episode
from sightcheck.navigation.houses.cues import NOTICED, cues_along
from sightcheck.navigation.houses.english import instruction
from sightcheck.navigation.houses.house import House
from sightcheck.navigation.houses.parts import STOREY, Furniture
from sightcheck.navigation.houses.site import ROBOT, Site, as_point, pose_among
from sightcheck.navigation.houses.solids import AXES
from sightcheck.navigation.senses import Point, Pose, Task, heading_to

SHORTEST, LONGEST = 5.0, 15.0
SUCCESS_DISTANCE = 3.0
STANDING_OFF = 0.6  # from the last landmark's front
STEPS_INSIDE = 4  # nearer to a door than this, the first turn could be read either way
BY_STAIRS = 0.6  # the chance of a start on the other floor, where one is near enough
R2R_ROBOT = replace(ROBOT, turn_degrees=15.0)


def routes(site: Site, rng: Random) -> Iterator[Episode]:
    """Endless. Each ends at a piece of furniture, in another room than its start."""
    ends = [(name, piece) for name, piece in site.house.named.items() if _is_alone(site.house, piece)]
    numbers = count()
    while True:
        name, last = rng.choice(ends)
        goal = _in_front(site, last)
        walks = site.floorplan.distances(site.level, goal)
        in_range = (walks >= SHORTEST) & (walks <= LONGEST)
        by_stairs = in_range & (np.abs(site.level[:, 1] - goal[1]) > STOREY / 2)
        starts = site.level[by_stairs if by_stairs.any() and rng.random() < BY_STAIRS else in_range]
        if not len(starts) or site.sees(Pose(goal, heading_to(goal, last.position))).get(name, 0) < NOTICED:
            continue
        start = pose_among(starts, rng)
        route = _in_steps(site.floorplan.path(start.position, goal))
        if _is_plain(site.house, route):
            yield Episode(
                id=f"{site.name}-{next(numbers)}",
                scene=site.file,
                start=start,
                task=Task("instruction", instruction(cues_along(site, start, route, last, rng), rng)),
                robot=R2R_ROBOT,
                goals=(goal,),
                success_distance=SUCCESS_DISTANCE,
                shortest=round(site.floorplan.distance(start.position, goal), 3),
                locations=route,
            )


def _is_alone(house: House, piece: Furniture) -> bool:
    """In its room. Elsewhere there may be more of its class, and then the route matters."""
    room = house.room_of(piece)
    return sum(other.label == piece.label and house.room_of(other) == room for other in house.furniture) == 1


def _in_front(site: Site, piece: Furniture) -> Point:
    (x, z), away = AXES[piece.facing], piece.size[2] / 2 + STANDING_OFF
    wanted = (piece.x + x * away, piece.floor * STOREY, piece.z + z * away)
    return as_point(site.level[np.linalg.norm(site.level - wanted, axis=1).argmin()])


def _in_steps(path: Sequence[Point]) -> tuple[Point, ...]:
    walked = np.cumsum([0, *(dist(a, b) for a, b in pairwise(path))])
    marks = np.linspace(0, walked[-1], round(walked[-1] / ROBOT.step) + 1)
    return tuple(map(as_point, np.stack([np.interp(marks, walked, axis) for axis in np.transpose(path)], 1)))


def _is_plain(house: House, route: Sequence[Point]) -> bool:
    """It starts well inside a room and leaves it, and never has to choose between two rooms of one name."""
    rooms = [room for room, _ in groupby(route, house.room_at)]
    ambiguous = any(
        other not in (room, onward)
        and other.kind == onward.kind
        and set(house.doors_of(other)) & set(house.doors_of(room))
        for room, onward in pairwise(rooms)
        for other in house.rooms
    )
    inside = house.room_at(route[STEPS_INSIDE]) == rooms[0]
    return inside and not ambiguous and 1 < len(rooms) == len(set(rooms))
