"""Against a fake that reads requests as NavDP's navdp_server.py does, and heads straight for the goal."""

import json
import math

import numpy as np
import pytest

from sightcheck.core.errors import InputError, SampleError
from sightcheck.navigation.executors.navdp_client import NavDPClient
from sightcheck.navigation.executors.opening import open_executor

COLOUR = np.zeros((6, 8, 3), np.uint8)


def navdp(request, sideways=False):
    if request["route"].endswith("/navigator_reset"):
        return 200, {"algo": "navdp"}, {}
    goal = json.loads(request["goal_data"])
    [end] = np.stack([goal["goal_x"], goal["goal_y"], np.zeros_like(goal["goal_x"])], axis=1)
    trajectory = [[0, 1, 0]] * 24 if sideways else np.linspace(end / 24, end, 24).tolist()
    return 200, {"trajectory": [trajectory], "all_trajectory": [[trajectory]], "all_values": [[0]]}, {}


@pytest.mark.parametrize("sideways", [False, True])
def test_stairs_go_to_navdp_and_are_climbed_even_if_it_finds_no_way(rover, stairwell, form_server, sideways):
    server = form_server(lambda request: navdp(request, sideways))
    robot = rover(
        stairwell, (0.5, 0, 0.9), executor=lambda map: open_executor(map, server.url), colour_size=(64, 48)
    )
    assert robot.go((0.9, 0, 0.9)) == "arrived" and not server.requests
    flight = next(frontier for frontier in robot.map.frontiers() if frontier.stairs)
    assert robot.go(flight.point) == "arrived"
    assert robot.position[1] > 1.5 and not robot.collisions
    reset, *steps = server.requests
    assert (reset["batch_size"], reset["form"]) == (1, False)
    assert reset["intrinsic"][0] == pytest.approx([32 / math.tan(math.radians(39.5)), 0, 32])
    assert len(steps) > 5 and {step["route"] for step in steps} == {"/v1/pointgoal_step"}
    assert steps[0]["image"].picture.format == "JPEG"


def test_the_robot_steers_by_navdps_trajectory_whose_y_is_to_the_left(rover, stairwell, form_server):
    bearing_left = [[[0.05 * n, 0.03 * n, 0] for n in range(1, 25)]]
    server = form_server(lambda request: (200, {"trajectory": bearing_left}, {}))
    robot = rover(
        stairwell, (0.5, 0, 1.0), executor=lambda map: open_executor(map, server.url), colour_size=(64, 48)
    )
    robot.executor.start((3.5, 1.2, 0.6))
    while not server.requests:
        robot.do(robot.executor.step(robot.observation))
    assert robot.actions[-1].name == "LEFT"
    assert json.loads(server.requests[-1]["goal_data"])["goal_x"][0] > 1


def test_depth_goes_in_tenths_of_a_millimetre_and_never_wraps(form_server):
    server = form_server(navdp)
    waypoints = NavDPClient(server.url).trajectory(COLOUR, np.array([[1.25, 7.0, np.nan]]), 2.0, -1.0)
    assert np.asarray(server.requests[0]["depth"].picture.convert("I")).tolist() == [[12_500, 0, 0]]
    assert waypoints.shape == (24, 2) and waypoints[-1].tolist() == [2, -1]


@pytest.mark.parametrize(
    "reply",
    [
        None,
        (500, b"", {}),
        (200, b"<html>", {}),
        (200, {"trajectory": [[]]}, {}),
        (200, {"trajectory": [[[1]]]}, {}),
    ],
)
def test_a_failing_server_is_named(form_server, reply):
    server = form_server(lambda request: reply)
    with pytest.raises(SampleError, match=f"NavDP server at {server.url}"):
        NavDPClient(server.url).trajectory(COLOUR, np.ones((6, 8)), 1.0, 0.0)


def test_an_address_without_a_scheme_is_refused():
    with pytest.raises(InputError, match="http://"):
        NavDPClient("navdp")
