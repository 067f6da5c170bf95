"""What a collision says about things that depth missed: glass, low obstacles and edges."""

import numpy as np

from sightcheck.navigation.mapping.floor import Floor
from sightcheck.navigation.mapping.grid import CELL, cells_of, disc, place_of
from sightcheck.navigation.mapping.points import to_world
from sightcheck.navigation.senses import Pose

HALF_A_PANE = 0.25


def note_bump(floor: Floor, before: Pose, after: Pose) -> None:
    robot, here = floor.robot, place_of(after.position)
    # A robot that slides loses only the part of its step that points into the obstacle.
    lost = to_world(before, np.array(robot.step), np.array(0.0)) - here
    if (length := np.linalg.norm(lost)) < 0.01:
        return
    inward = lost / length
    contact = here + inward * (robot.radius + CELL * 0.7)
    near = floor.index(cells_of(contact) + disc(2.1 * CELL))
    if (floor.blocked & ~floor.bumped)[near].any():  # a known obstacle reaches further than was seen
        floor.raise_at(contact, after.position[1] + robot.climb + CELL)
        return
    along = np.arange(-HALF_A_PANE, HALF_A_PANE + 0.01, CELL / 2)[:, None]
    floor.bump(contact + along * np.array([-inward[1], inward[0]]))
