import math

import numpy as np
import pytest

from sightcheck.core.errors import InputError
from sightcheck.navigation.senses import Robot
from sightcheck.navigation.simulator.scene import Scene
from sightcheck.navigation.simulator.views import view_points


def test_distances_in_the_open_are_straight_lines_to_three_percent(room):
    plan, goal = room.floorplan(Robot()), (0.51, 0, 5.52)
    starts = np.random.default_rng(0).uniform((0.3, 0, 1.4), (2.7, 0, 5.7), (300, 3))
    starts = np.vstack([starts, (0.57, 0, 5.55)])
    assert plan.distances(starts, goal) == pytest.approx(
        np.linalg.norm(starts - goal, axis=1), rel=0.03, abs=0.03
    )
    assert plan.distance((0.57, 0, 5.55), [(2, 0, 2), goal]) == pytest.approx(math.hypot(0.06, 0.03))


def test_a_walk_goes_around_a_wall_with_no_thickness(room):
    plan, start, goal = room.floorplan(Robot()), (2.5, 0, 2), (3.5, 0, 2)
    apart = math.hypot(0.5, 2)
    arc = math.pi - math.atan2(0.5, 2) - math.acos(0.18 / apart)
    exact = 2 * (math.sqrt(apart**2 - 0.18**2) + 0.18 * arc)
    path = plan.path(start, goal)
    assert plan.distance(start, goal) == pytest.approx(exact, rel=0.04)
    assert sum(map(math.dist, path, path[1:])) == pytest.approx(exact, rel=0.03)
    assert (path[0], path[-1]) == (start, goal) and max(z for _, _, z in path) > 4.1


def test_there_is_no_way_through_glass_or_to_a_goal_outside(room):
    plan = room.floorplan(Robot())
    assert plan.distance((5, 0, 2), (5.5, 0, 1)) == plan.distance((5, 0, 2), (40, 0, 1)) == math.inf
    assert plan.path((5, 0, 2), (5.5, 0, 1)) == []
    with pytest.raises(InputError, match="nowhere within 2 m"):
        plan.snap((40, 0, 1))


def test_the_main_area_is_indoors_though_the_roof_is_larger(room):
    assert np.abs(room.floorplan(Robot()).points[:, 1]).max() < 0.01


def test_floors_are_joined_only_by_stairs_that_the_robot_can_climb(storeys):
    below, above, plan = (-1, 0, 2), (-1, 1.8, 2), storeys.floorplan(Robot())
    path = plan.path(below, above)
    assert plan.distance(below, above) == pytest.approx(sum(map(math.dist, path, path[1:])), rel=0.05)
    assert 9 < plan.distance(below, above) < 10.5
    assert storeys.floorplan(Robot(climb=0.15)).distance(below, above) == math.inf
    assert plan.move((-0.1, 0, 0.6), (0.15, 0, 0.6), False) == (pytest.approx((0.15, 0.18, 0.6)), False)


def test_gaps_admit_only_a_robot_that_fits(block):
    parts = {
        "floor": block((0, -0.1, 0), (4, 0, 2)),
        "left": block((1.9, 0, 0), (2, 2, 0.75)),
        "right": block((1.9, 0, 1.25), (2, 2, 2)),
        "lintel": block((1.9, 1.2, 0), (2, 2, 2)),
    }
    robots, scene = (Robot(), Robot(radius=0.3), Robot(height=1.5)), Scene(parts)
    walks = [scene.floorplan(robot).distance((1, 0, 1), (3, 0, 1)) for robot in robots]
    assert walks == [pytest.approx(2, abs=0.04), math.inf, math.inf]


@pytest.mark.parametrize("sliding", [True, False])
def test_a_random_walk_never_enters_a_wall_or_outruns_its_step(room, sliding):
    plan, at, bumps = room.floorplan(Robot()), (3.5, 0, 2), 0
    for angle in np.random.default_rng(1).uniform(0, math.tau, 100).repeat(6):
        end = (at[0] + 0.25 * math.cos(angle), 0, at[2] + 0.25 * math.sin(angle))
        before, (at, collided) = at, plan.move(at, end, sliding)
        bumps += collided
        assert math.dist(before, at) < 0.26 and collided == (math.dist(at, end) > 1e-3)
        assert math.hypot(at[0] - 3, max(at[2] - 4, 0)) > 0.14 and (at[0] < 3 or at[2] > 1.65)
    assert bumps > 50


def test_view_points_are_near_the_object_and_see_it(room):
    points = np.array(view_points(room, Robot(), room.find("bed")[0], reach=3))
    assert len(points) > 100 and points[:, 0].max() < 3  # past the sheet is near enough, but blind


def test_a_scene_in_other_units_is_refused(block):
    for size, complaint in ((6000, "Are its units metres"), (0.06, "can stand nowhere")):
        with pytest.raises(InputError, match=complaint):
            Scene({"floor": block((0, -0.1, 0), (size, 0, size))}).floorplan(Robot())


def test_a_crack_in_the_floor_is_crossed_and_a_trench_is_not(block):
    def across(gap):
        halves = {"near": block((0, -0.1, 0), (2, 0, 2)), "far": block((2 + gap, -0.1, 0), (4, 0, 2))}
        return Scene(halves).floorplan(Robot()).distance((1, 0, 1), (3, 0, 1))

    assert (across(0.049), across(0.15)) == (pytest.approx(2, abs=0.04), math.inf)
