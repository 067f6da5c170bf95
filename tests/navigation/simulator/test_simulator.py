import math
from types import SimpleNamespace

import numpy as np
import pytest

from sightcheck.core.errors import SightcheckError
from sightcheck.navigation.driving import drive
from sightcheck.navigation.senses import Action, Command, Pose
from sightcheck.navigation.simulator.labels import Labeller, Noise
from sightcheck.navigation.simulator.scene import Scene
from sightcheck.navigation.simulator.simulator import Simulator

LOOK, FORWARD = Command(None, depth=True, colour=True), Command(Action.FORWARD)


def standing(room, position, heading=0.0, **options):
    simulator = Simulator(room, colour_size=(64, 48), **options)
    simulator.reset(Pose(position, heading))
    return simulator


def test_depth_is_along_the_axis_and_the_left_is_on_the_left(room):
    seen = standing(room, (1.5, 0, 3), labels=Noise(0, 0)).step(LOOK)
    assert seen.depth.dtype == np.float32 and seen.depth[30, 40:90] == pytest.approx(3, abs=1e-4)
    focal = 64 / math.tan(math.radians(39.5))
    assert seen.depth[95, 64] == pytest.approx(0.88 * focal / 47.5, abs=1e-4)
    (bed,) = seen.detections
    assert bed.label == "bed" and bed.box.x1 < 0.5
    red, green, _ = seen.colour[bed.mask[::2, ::2]].mean(0)
    assert red > 3 * green


def test_far_things_give_no_depth(room):
    assert standing(room, (1.5, 0, 5.5)).step(LOOK).depth[40, 64] == 0


def test_only_what_is_asked_for_is_drawn(room):
    simulator = standing(room, (1.5, 0, 3), labels=Noise())
    bare, coloured = simulator.step(FORWARD), simulator.step(Command(None, colour=True))
    assert bare.depth is bare.colour is bare.detections is coloured.depth is None
    assert bare.pose == coloured.pose == Pose((1.5, 0, 2.75), 0)


def test_glass_stops_the_body_and_nothing_else(room):
    simulator = standing(room, (4.5, 0, 1.8), labels=Noise(0, 0))
    seen = simulator.step(Command(Action.FORWARD, depth=True))
    assert seen.collided and seen.pose.position[2] == pytest.approx(1.51 + 0.18, abs=0.05)
    assert [one.label for one in seen.detections] == ["plant"]
    assert seen.depth[48, 64] == pytest.approx(seen.pose.position[2] - 0.7)


@pytest.mark.parametrize(("sliding", "least", "most"), [(True, 0.7, 0.71), (False, 0, 0.15)])
def test_a_glancing_step_slides_only_if_allowed(room, sliding, least, most):
    simulator = standing(room, (2.7, 0, 3), -math.pi / 4, sliding=sliding)
    last = [simulator.step(FORWARD) for _ in range(4)][-1]
    assert last.collided and least <= 3 - last.pose.position[2] <= most


def test_noise_has_its_stated_rates_and_ignores_the_order_of_calls(block):
    cube = block((0, 0, 0), (1, 1, 1))
    scene = Scene({f"o{n:03}": cube for n in range(600)}, {f"o{n:03}": f"kind {n % 7}" for n in range(600)})
    labeller, frame = Labeller(scene, Noise()), np.arange(600).reshape(20, 30)
    poses = [Pose((0.5 + side, 0, 0.5), 0) for side in (-2, 2)]

    def seen(pose):
        return {int(frame[one.mask][0]): (one.label, one.score) for one in labeller.detect(pose, frame)}

    west, east = map(seen, poses)
    assert seen(poses[0]) == west and west.keys() != east.keys()
    assert (len(west) + len(east)) / 1200 == pytest.approx(0.8, abs=0.04)
    wrong = [sum(labeller.label(thing, pose) != thing.label for pose in poses) for thing in scene.things]
    assert max(wrong) == 1 and np.mean(wrong) == pytest.approx(0.1, abs=0.04)
    honest = Labeller(scene, Noise(wrong=0)).detect(poses[0], frame)
    assert [one.score for one in honest] == [score for _, score in west.values()]


def scripted(*actions):
    commands = map(Command, actions)
    return SimpleNamespace(act=lambda observation: next(commands))


def test_turns_and_the_stop_are_steps_and_looks_are_not(room):
    actions, start = (None, *[Action.LEFT] * 3, Action.FORWARD, None, Action.STOP), Pose((2, 0, 3), 0)
    walk = drive(scripted(*actions), Simulator(room), start)
    assert (len(walk.actions), len(walk.poses), walk.stopped) == (5, 6, True)
    assert walk.poses[-1].position == pytest.approx((1.75, 0, 3)) and walk.length == pytest.approx(0.25)
    assert not drive(scripted(*actions), Simulator(room), start, max_steps=4).stopped


def test_an_agent_that_only_looks_is_cut_off(room):
    with pytest.raises(SightcheckError, match="never acted"):
        drive(scripted(*[None] * 200), Simulator(room), Pose((2, 0, 3), 0))
