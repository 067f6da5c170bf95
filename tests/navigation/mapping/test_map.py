import io
import math

import numpy as np
import pytest
from PIL import Image

from sightcheck.core.errors import InputError
from sightcheck.core.regions import Box
from sightcheck.navigation.houses.house import House
from sightcheck.navigation.houses.parts import Door, Furniture, Room, Wall
from sightcheck.navigation.mapping.map import Map
from sightcheck.navigation.mapping.points import points_of
from sightcheck.navigation.senses import Action, Command, Detection, Observation, Pose, Robot
from sightcheck.navigation.simulator.camera import Camera

ROOMS = Room("office", 0, 0, 4, 4), Room("bedroom", 4, 0, 8, 4)


@pytest.fixture(scope="module")
def two_rooms():
    return House(ROOMS, doors=(Door(4, 3.2),), furniture=(Furniture("bed", 6.8, 1.3),)).scene()


@pytest.mark.parametrize("size", [(48, 36), (640, 360), (96, 128)])
def test_the_only_frontier_of_a_room_is_beyond_its_door_at_any_frame_size(rover, size):
    scene = House(ROOMS, doors=(Door(4, 3.2),)).scene()
    robot = rover(scene, (2, 0, 2), depth_size=size)
    robot.look_around()
    frontiers = robot.map.frontiers()
    assert frontiers and all(frontier.point[0] > 3.9 and not frontier.stairs for frontier in frontiers)
    truth = robot.simulator.floorplan.distance(robot.position, frontiers[0].point)
    assert frontiers[0].cost == pytest.approx(truth, abs=0.3)


def test_a_point_behind_a_wall_is_far_by_foot_and_out_of_sight(rover, two_rooms):
    robot, behind = rover(two_rooms, (3.5, 0, 1)), (4.3, 0.5, 1)
    robot.look_around()
    assert not robot.map.visible(robot.position, behind)
    assert robot.map.distance(behind, within=1.0) == math.inf
    assert 2.5 < robot.map.distance(behind, within=1.0, optimistic=True) < 6
    assert robot.map.reachable(behind)


def test_across_a_half_wall_is_not_beside(rover):
    house = House((Room("hall", 0, 0, 6, 4),), walls=(Wall(3, 0, 3, 2.8, height=0.6),))
    robot = rover(house.scene(), (1, 0, 1))
    robot.go((2.7, 0, 1))
    assert robot.map.distance((3.5, 0.8, 1), within=1.0, optimistic=True) > 2
    assert robot.map.stand_near(np.array([(3.5, 0.8, 1)]), reach=1.0)[0] > 2.9


def test_a_detection_gives_a_place_to_stand_beside_the_object(rover, two_rooms):
    robot = rover(two_rooms, (4.6, 0, 1.3))
    [bed] = two_rooms.find("bed")
    _, things = Camera(two_rooms, Robot()).look(robot.observation.pose, (64, 48))
    rows, columns = np.nonzero(things == 0)
    box = Box(columns.min() / 64, rows.min() / 48, (columns.max() + 1) / 64, (rows.max() + 1) / 48)
    for mask in (things == 0, None):
        points = points_of(robot.observation, Detection("bed", 1, box, mask), Robot())
        assert np.mean(((points > np.subtract(bed.low, 0.1)) & (points < np.add(bed.high, 0.1))).all(1)) > 0.9
        place = robot.map.stand_near(points, reach=0.6)
        assert 0.15 < np.linalg.norm(place - np.clip(place, bed.low, bed.high)) < 0.7


def test_a_turn_toward_what_was_seen_is_worth_nothing(rover, two_rooms):
    robot = rover(two_rooms, (1, 0, 1.2))
    heading = robot.observation.pose.heading
    assert robot.map.unseen(heading) < 0.2 < 2 < robot.map.unseen(heading + math.pi)


def test_floors_are_kept_apart(rover, stairwell):
    robot, above = rover(stairwell, (0.6, 0, 2.1)), (0.6, 3.3, 2.1)
    assert (robot.map.floor_of(above), robot.map.floor_of((0.6, 1.9, 2.1))) == (1, 0)
    assert robot.map.distance(above, within=1.0, optimistic=True) == math.inf
    assert not robot.map.visible(robot.position, above)


def test_a_picture_puts_the_wall_where_it_stands(rover, two_rooms):
    [picture] = rover(two_rooms, (1, 0, 1.2)).map.pictures()
    pixels = Image.open(io.BytesIO(picture.png)).convert("RGBA")

    def at(x, z):
        return pixels.getpixel(
            tuple(int(side) for side in np.subtract((x, z), picture.origin) / picture.cell)
        )

    assert at(3.95, 1.2)[0] < 100 < at(3, 1.2)[0]
    assert (at(3.95, 1.2)[3], at(4.25, 1.2)[3]) == (255, 0)


def test_a_frame_without_readings_maps_no_obstacle():
    map = Map(Robot())
    for value in (0, math.nan, math.inf, -1):
        map.update(Observation(Pose((0, 0, 0), 0), depth=np.full((24, 32), value, np.float32)))
    assert not map.building.floor.blocked.any()


@pytest.mark.parametrize("position", [(1e6, 0, 0), (0, 500, 0), (math.nan, 0, 0)])
def test_a_pose_off_the_map_is_refused_and_a_point_off_it_is_unreachable(rover, two_rooms, position):
    robot = rover(two_rooms, (1, 0, 1))
    with pytest.raises(InputError, match=r"off the map|finite"):
        robot.map.update(Observation(Pose(position, 0)))
    assert not robot.map.reachable(position)
    assert robot.go(position) == "unreachable"
    robot.do(Command(Action.FORWARD))
    assert robot.map.building.floor.seen.size < 10_000
