"""Each expected value is worked by hand."""

import math
from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sightcheck.navigation.episodes import Episode
from sightcheck.navigation.houses.house import House
from sightcheck.navigation.houses.parts import Room, Wall
from sightcheck.navigation.scoring import episode_scores, measure_distances, warping_distance
from sightcheck.navigation.senses import Pose, Robot, Task

REFERENCE = ((0, 0, 0), (4, 0, 0), (8, 0, 0))
EPISODE = Episode(
    "1", "a.glb", Pose((0, 0, 0), 0), Task("instruction", "Go."), Robot(), ((8, 0, 0),), 3.0, 8.0, REFERENCE
)


def scores(*flat, stopped=True, episode=EPISODE, floorplan=None):
    route = [(x, 0, z) for x, z in flat]
    return episode_scores(episode, route, stopped, measure_distances(episode, route, floorplan))


def test_a_detour_costs_spl_and_ndtw_and_turning_on_the_spot_costs_nothing():
    # 5 + 5 m walked, and the middle point is 3 m off the reference.
    assert scores((0, 0), (0, 0), (4, 3), (4, 3), (4, 3), (8, 0)) == pytest.approx(
        {"success": 1, "spl": 0.8, "oracle_success": 1, "navigation_error": 0}
        | {"ndtw": math.exp(-3 / 9), "sdtw": math.exp(-3 / 9)}
    )


def test_success_needs_a_stop_strictly_inside_the_distance():
    assert scores(*((x, 0) for x in (0, 4, 8)), stopped=False) == pytest.approx(
        {"success": 0, "spl": 0, "oracle_success": 1, "navigation_error": 0, "ndtw": 1, "sdtw": 0}
    )
    edge, inside = scores((0, 0), (5, 0)), scores((0, 0), (5.01, 0))
    assert (edge["success"], edge["oracle_success"], edge["navigation_error"]) == (0, 0, 3)
    assert (inside["success"], inside["spl"]) == (1, 1)  # shorter than the shortest earns no more


def test_walking_past_the_goal_is_only_an_oracle_success():
    found = scores((0, 0), (8, 0), (12, 0))
    assert (found["success"], found["oracle_success"], found["navigation_error"]) == (0, 1, 4)
    assert found["ndtw"] == pytest.approx(math.exp(-(0 + 4 + 0 + 4) / 9))


def test_a_route_that_leaves_out_its_start_gains_nothing():
    assert scores((4, 3), (8, 0)) == scores((0, 0), (4, 3), (8, 0))


def test_a_search_ends_at_the_nearest_view_point_and_has_no_ndtw():
    search = replace(EPISODE, goals=((8, 0, 0), (0, 0, 3)), success_distance=0.1, shortest=3.0, locations=())
    assert scores((0, 0), (4, 0), (0, 3), episode=search) == pytest.approx(
        {"success": 1, "spl": 3 / 9, "oracle_success": 1, "navigation_error": 0}
    )
    assert scores((0, 0), (0, 2.85), episode=search)["success"] == 0


def test_with_the_scene_a_goal_behind_a_wall_is_far():
    def behind(wall_end, floorplan=True):
        house = House((Room("hall", -1, -1, 3, 5),), walls=(Wall(1, -1, 1, wall_end),))
        episode = replace(EPISODE, goals=((2, 0, 0),))
        return scores(
            (0, 0), episode=episode, floorplan=(floorplan and house.scene().floorplan(Robot())) or None
        )

    assert (behind(3, False)["success"], behind(3, False)["navigation_error"]) == (1, 2)
    # Out and back past the wall's end, a robot's radius clear of it.
    around = behind(3)
    assert (around["success"], around["navigation_error"]) == (0, pytest.approx(6.9, abs=0.35))
    closed = behind(5)
    assert (closed["success"], closed["oracle_success"], closed["navigation_error"]) == (0, 0, 2)


paths = st.lists(st.tuples(*[st.floats(-9, 9)] * 3), min_size=1, max_size=6)


@given(paths, paths)
def test_warping_agrees_with_its_recursive_definition(first, second):
    @cache
    def best(i, j):
        if min(i, j) < 0:
            return 0 if i == j else math.inf
        return math.dist(first[i], second[j]) + min(best(i - 1, j), best(i, j - 1), best(i - 1, j - 1))

    assert warping_distance(first, second) == pytest.approx(best(len(first) - 1, len(second) - 1), abs=1e-9)
