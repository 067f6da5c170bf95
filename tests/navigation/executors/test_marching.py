import math
from dataclasses import replace
from itertools import pairwise

import pytest

from sightcheck.navigation.executors.protocol import Outcome
from sightcheck.navigation.houses.house import House
from sightcheck.navigation.houses.parts import STOREY, Door, Room, Wall
from sightcheck.navigation.senses import Action, Robot

ROOMS = Room("office", 0, 0, 4, 4), Room("bedroom", 4, 0, 8, 4)
R2R = Robot(turn_degrees=15, radius=0.1, height=1.5, camera_height=1.25, view_degrees=90, max_depth=10)


@pytest.mark.parametrize("body", [Robot(), R2R])
def test_a_walk_through_a_narrow_door_is_short_and_neither_scrapes_nor_dithers(rover, body):
    scene, goal = House(ROOMS, doors=(Door(4, 2.8, width=0.75),)).scene(), (7, 0, 0.8)
    robot = rover(scene, (1, 0, 1.5), body, sliding=False)
    shortest = robot.simulator.floorplan.distance(robot.position, goal)
    assert robot.go(goal) == "arrived"
    assert math.dist(robot.position, goal) <= 0.25
    assert (robot.collisions, robot.walked < 1.1 * shortest) == (0, True)
    actions = [action for action in robot.actions if action is not None]
    assert not any(set(pair) == {Action.LEFT, Action.RIGHT} for pair in pairwise(actions))


@pytest.mark.parametrize("sliding", [True, False])
@pytest.mark.parametrize("wall", [Wall(2, 0, 2, 2.6, glass=True), Wall(2, 0, 2, 2.6, height=0.3)])
def test_what_depth_misses_is_learnt_by_touch_and_walked_round(rover, wall, sliding):
    robot = rover(House(ROOMS[:1], walls=(wall,)).scene(), (1.5, 0, 1), sliding=sliding)
    assert robot.go((3.2, 0, 1)) == "arrived"
    assert robot.collisions
    assert robot.map.distance((1.5, 0, 1)) > 3


def test_a_goal_behind_a_glass_door_ends_the_walk(rover):
    robot = rover(House(ROOMS, doors=(Door(4, 2, glass=True),)).scene(), (2, 0, 2), sliding=False)
    robot.look_around()
    assert robot.go((5, 0, 2)) == "unreachable"
    assert robot.collisions and not robot.map.visible((3.5, 0, 2), (5, 0, 2))


@pytest.mark.parametrize(("collided", "outcome"), [(True, "collision"), (False, "no_progress")])
def test_a_robot_that_cannot_move_says_why(rover, collided, outcome):
    robot = rover(House(ROOMS[:1]).scene(), (2, 0, 2))
    robot.look_around()
    robot.executor.start((3.5, 0, 2))
    while not isinstance(answer := robot.executor.step(robot.observation), Outcome):
        if answer.action == Action.FORWARD:
            robot.observation = replace(robot.observation, collided=collided)
        else:
            robot.do(answer)
    assert answer == outcome


@pytest.mark.parametrize(("start", "other"), [((0.6, 0, 2.1), 1), ((7, STOREY, 2.1), -1)])
def test_frontiers_alone_lead_over_the_stairs_and_the_map_leads_back(rover, stairwell, start, other):
    robot, tried = rover(stairwell, start, sliding=False), []
    while abs(robot.position[1] - start[1]) < STOREY - 0.01:
        robot.look_around()
        fresh = [
            each for each in robot.map.frontiers() if all(math.dist(each.point, at) > 0.5 for at in tried)
        ]
        tried.append(min(fresh, key=lambda each: (each.floor != other, not each.stairs)).point)
        assert robot.go(tried[-1], 0.4) == "arrived"
    assert robot.map.floor == other
    shortest, walked = robot.simulator.floorplan.distance(robot.position, start), robot.walked
    assert robot.map.distance(start) == pytest.approx(shortest, rel=0.15)
    assert robot.go(start) == "arrived"
    assert (robot.map.floor, robot.walked - walked < 1.25 * shortest) == (0, True)
    assert not any(frontier.stairs for frontier in robot.map.frontiers())


def test_a_banister_that_was_seen_from_above_is_no_short_cut_back_up(rover, stairwell):
    start = 6.8, STOREY, 1.3
    robot = rover(stairwell, start, Robot(turn_degrees=15))
    while robot.position[1] > 0.01:
        robot.look_around()
        lowest = min(robot.map.frontiers(), key=lambda each: each.point[1])
        assert robot.go(lowest.point, 0.4) == "arrived"
    assert robot.go((3.2, 0, 2.2)) == "arrived"
    shortest, collisions = robot.simulator.floorplan.distance(robot.position, start), robot.collisions
    assert robot.map.distance(start) == pytest.approx(shortest, rel=0.15)
    assert (robot.go(start), robot.collisions) == ("arrived", collisions)
