"""Evidence about a label that does not come from the detector: an object's size, and its room.

Furniture stands against walls, so a detector's mistake often holds from every side that can be reached.
"""

import math
from collections.abc import Mapping

import numpy as np

from sightcheck.navigation.harness.bearings import apart
from sightcheck.navigation.harness.entities import GRAIN, SIDE_DEGREES, Entity
from sightcheck.navigation.household import out_of_place, size_of

NEIGHBOURS = 4.5  # metres; rooms are cut from depth, and two may run together
_ANGLES = np.linspace(0, math.pi / 2, 18, endpoint=False)
_AXES = np.array([[np.cos(_ANGLES), np.sin(_ANGLES)], [-np.sin(_ANGLES), np.cos(_ANGLES)]])


def note_company(rooms: Mapping[Entity, int | None]) -> None:
    """Rooms are known only around the robot, so each object keeps what it was last seen with."""
    labels = {entity: entity.label for entity, room in rooms.items() if room}
    for entity in labels:
        entity.company = {
            label
            for other, label in labels.items()
            if other is not entity
            and rooms[other] == rooms[entity]
            and apart(other.position, entity.position) < NEIGHBOURS
        }


def misfit(entity: Entity, name: str) -> str | None:
    """Why the object is unlikely to be what `name` says."""
    if not entity.outlined:  # a box also holds what stands around an object, so neighbours run together
        return None
    if out_of_place(name, entity.company):
        return f"shares its room with: {', '.join(sorted(entity.company))}"
    if (size := size_of(name)) is None:
        return None
    width, length = _footprint(entity.points)
    too_big = entity.height > size.tallest or length > size.longest or width > size.widest
    too_small = length + GRAIN < size.shortest and entity.spread(None) >= SIDE_DEGREES  # or it is half hidden
    return (
        f"measures {length:.1f} by {width:.1f} m, {entity.height:.1f} m high"
        if too_big or too_small
        else None
    )


def stands_in(entity: Entity, name: str) -> bool:
    """Whether its own label does not suit it, and `name` would."""
    return bool(size_of(name) and misfit(entity, entity.label)) and not misfit(entity, name)


def _footprint(points: np.ndarray) -> list[float]:
    """The sides of the smallest rectangle around it, the shorter first."""
    sides = np.ptp(points[:, ::2] @ _AXES, axis=1)
    return sorted(sides[:, sides.prod(axis=0).argmin()].tolist())
