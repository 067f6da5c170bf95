from dataclasses import replace
from itertools import pairwise
from math import pi
from random import Random

import numpy as np
import pytest

from sightcheck.navigation.houses.cues import Cue, cues_along
from sightcheck.navigation.houses.english import instruction
from sightcheck.navigation.houses.house import House
from sightcheck.navigation.houses.parts import Door, Furniture, Room, Stairs, Wall
from sightcheck.navigation.houses.site import Site
from sightcheck.navigation.senses import Pose

PLANT, BED = Furniture("plant", 3, 0.5), Furniture("bed", 6.5, 4.9, facing="-z", colour="red")
HOUSE = House(
    rooms=(Room("office", 0, 0, 5, 3), Room("bedroom", 5, 0, 8, 6)),
    doors=(Door(5, 1.5),),
    furniture=(PLANT, BED),
)


def cues(house, heading, *corners):
    legs = [np.linspace(a, b, 16, endpoint=False) for a, b in pairwise(corners)]
    route = list(map(tuple, np.concatenate(legs)))
    return cues_along(Site(house, "house"), Pose(route[0], heading), route, house.furniture[-1], Random(0))


ROUTE = (0.5, 0, 1.5), (5.3, 0, 1.5), (6.5, 0, 3.3)


@pytest.mark.parametrize(("heading", "side"), [(0, "right"), (pi, "left"), (pi / 2, "around")])
def test_turns_and_sides_are_the_walkers(heading, side):
    assert cues(HOUSE, heading, *ROUTE) == [
        Cue("turn", side),
        Cue("pass", "left", PLANT),
        Cue("door", side, rooms=("office", "bedroom")),
        Cue("turn", "right"),
        Cue("stop", piece=BED),
    ]


def test_a_hidden_piece_is_no_landmark():
    screened = replace(HOUSE, walls=(Wall(0, 1, 4.5, 1),))
    assert [cue.piece for cue in cues(screened, 0, *ROUTE) if cue.piece] == [BED]


def test_the_turn_after_stairs_is_from_the_way_that_they_run():
    lamp = Furniture("lamp", 6.5, 2.6, floor=1)
    halls = (Room("hall", 0, 0, 7, 3), Room("hall", 0, 0, 7, 3, floor=1))
    house = House(halls, stairs=(Stairs(1.3, 0.75),), furniture=(lamp,))
    found = cues(house, 0, (0.4, 0, 0.75), (1.3, 0, 0.75), (5.8, 2.8, 0.75), (6.5, 2.8, 2))
    assert [(cue.kind, cue.side) for cue in found[:3]] == [
        ("turn", "right"),
        ("up", "ahead"),
        ("turn", "right"),
    ]


def test_wordings_vary_but_keep_the_cues_in_order():
    said = [
        Cue("turn", "left"),
        Cue("pass", "right", PLANT),
        Cue("down"),
        Cue("door", rooms=("hall", "bedroom")),
        Cue("stop", piece=BED),
    ]
    texts = {instruction(said, Random(seed)) for seed in range(50)}
    assert len(texts) > 45
    for text in texts:
        places = [text.index(word) for word in ("left", "plant", "down", "bedroom", "bed.")]
        assert places == sorted(places)
