from itertools import combinations
from random import Random

import numpy as np
import pytest
from scipy.cluster.hierarchy import DisjointSet

from sightcheck.navigation.houses.catalogue import CATALOGUE
from sightcheck.navigation.houses.folder import series
from sightcheck.navigation.houses.house import House
from sightcheck.navigation.houses.parts import Door, Furniture, Room, Wall
from sightcheck.navigation.houses.plans import draw_house
from sightcheck.navigation.houses.site import Site
from sightcheck.navigation.houses.solids import Area
from sightcheck.navigation.senses import Pose


@pytest.fixture(scope="module")
def houses():
    return [house for _, house in series("test", 40, seed=0)]


def test_every_room_is_joined_to_the_rest_and_a_quarter_of_the_houses_have_stairs(houses):
    for house in houses:
        joined = DisjointSet(house.rooms)
        for one, other in combinations(house.rooms, 2):
            stairs = one.kind == other.kind == "hall" and house.stairs
            if stairs or set(house.doors_of(one)) & set(house.doors_of(other)):
                joined.merge(one, other)
        assert joined.n_subsets == 1
    assert {len(house.rooms) for house in houses} == {4, 5, 6, 7}
    assert sum(bool(house.stairs) for house in houses) == 10


def test_furniture_stands_apart_inside_its_room_and_clear_of_doors_and_stairs(houses):
    for house in houses:
        for piece in house.furniture:
            room = house.room_of(piece)
            assert not piece.area.without(room.area)
            assert all(piece.area.gap(Area(d.x, d.z, d.x, d.z)) >= 1 for d in house.doors_of(room))
            assert room.kind != "hall" or all(piece.area.gap(one.area) >= 1 for one in house.stairs)
        assert all(a.area.gap(b.area) > 0 for a, b in combinations(house.furniture, 2) if a.floor == b.floor)
    assert {piece.label for house in houses for piece in house.furniture} == set(CATALOGUE)


def test_the_robot_can_walk_into_every_room_on_both_floors():
    house = draw_house(Random(0), floors=2)
    points = Site(house, "house").floorplan.points
    assert {house.room_at(point) for point in points[::50]} == set(house.rooms)
    assert points[:, 1].max() == pytest.approx(2.8, abs=0.05)


@pytest.mark.parametrize(("glass", "seen"), [(True, {"bed_0"}), (False, set())])
def test_a_hand_built_wall_forces_a_detour_and_only_glass_shows_what_is_behind(glass, seen):
    house = House(
        rooms=(Room("bedroom", 0, 0, 4, 5),),
        walls=(Wall(0, 3, 3, 3, glass=glass),),
        furniture=(Furniture("bed", 1, 1.1),),
    )
    site = Site(house, "house")
    assert set(site.sees(Pose((1, 0, 3.5), 0))) == seen
    assert site.floorplan.distance((1, 0, 3.5), (1, 0, 2.5)) > 4


@pytest.mark.parametrize("glass", [True, False])
def test_a_door_joins_two_rooms_unless_a_pane_closes_it(glass):
    house = House((Room("hall", 0, 0, 2, 2), Room("office", 2, 0, 4, 2)), (Door(2, 1, glass=glass),))
    walk = Site(house, "house").floorplan.distance((1, 0, 1), (3, 0, 1))
    assert walk == (np.inf if glass else pytest.approx(2, abs=0.1))
