"""The agent with a detector that has real faults: boxes only, low scores, and misses from close by."""

import math

import numpy as np

from sightcheck.core.regions import Box
from sightcheck.navigation.agent import Agent
from sightcheck.navigation.driving import drive
from sightcheck.navigation.harness.entities import Entity, Sighting
from sightcheck.navigation.houses.house import House
from sightcheck.navigation.houses.parts import Furniture, Room
from sightcheck.navigation.mapping.points import points_of
from sightcheck.navigation.senses import Detection, Observation, Pose, Robot, Task
from sightcheck.navigation.simulator.camera import Camera
from sightcheck.navigation.simulator.labels import box_of
from sightcheck.navigation.simulator.simulator import Simulator


class Faulty:
    """`says` gives each true label the phrase that it answers to, and its score."""

    def __init__(self, simulator, says):
        self.simulator, self.says, self.camera = simulator, says, Camera(simulator.scene, Robot())

    def detect(self, colour, phrases):
        depth, things = self.camera.look(self.simulator.pose, (64, 48))
        found = []
        for index in np.unique(things[(things >= 0) & (depth > 0)]):
            phrase, score = self.says[self.simulator.scene.things[index].label]
            box = box_of(things == index)
            if phrase in phrases and box.y0 > 0 and box.y1 < 1:
                found.append(Detection(phrase, score, box))
        return found


def search(goal, furniture, says, length=8, steps=200):
    """How it ended, and the true label of a piece within 1 m."""
    scene = House((Room("hall", 0, 0, length, 3),), furniture=furniture).scene()
    simulator = Simulator(scene, depth_size=(64, 48), colour_size=(8, 6))
    with Agent(Task("object", goal, steps), Robot(), detector=Faulty(simulator, says)) as agent:
        end = drive(agent, simulator, Pose((0.6, 0, 1.6), -math.pi / 2), steps).poses[-1].position[::2]
    near = (one for one in scene.things if math.dist(end, np.clip(end, one.low[::2], one.high[::2])) <= 1)
    return agent.trace.status, next((one.label for one in near), None)


def test_a_low_object_that_leaves_the_frame_is_confirmed_on_the_way_there():
    low = Furniture("plant", 5, 1.5, stretch=(1, 0.3, 1))
    assert search("plant", (low,), {"plant": ("plant", 0.8)}) == ("stopped", "plant")


def test_an_object_that_fills_the_frame_is_found_under_its_other_name():
    fridge = Furniture("fridge", 5, 1.5, facing="-x")
    assert search("refrigerator", (fridge,), {"fridge": ("fridge", 0.8)}) == ("stopped", "fridge")


def test_a_weak_mistake_that_is_repeated_from_every_side_is_passed_by():
    furniture = Furniture("chair", 3.5, 1.0), Furniture("bed", 9.8, 1.5, facing="-x")
    says = {"chair": ("bed", 0.55), "bed": ("bed", 0.85)}
    assert search("bed", furniture, says, length=11) == ("stopped", "bed")


def test_of_two_in_view_the_far_surer_one_is_taken():
    furniture = Furniture("chair", 3.2, 1.0), Furniture("fridge", 5.3, 2.2, facing="-x")
    assert search("fridge", furniture, {"chair": ("fridge", 0.84), "fridge": ("fridge", 0.95)})[1] == "fridge"


def test_the_last_steps_lead_back_to_a_faint_object_and_the_stop_is_not_claimed():
    plant = Furniture("plant", 4, 0.5)
    assert search("plant", (plant,), {"plant": ("plant", 0.55)}, length=40, steps=110) == ("gave up", "plant")


def boxed(label, score):
    points = np.array([[x, 0.5, z] for x in (-0.2, 0, 0.2) for z in (-0.2, 0, 0.2)])
    return Sighting(Detection(label, score, Box(0, 0, 1, 1)), points, 0)


def test_one_dissenting_box_denies_nothing_and_many_do_even_if_they_went_to_another_object():
    entity = Entity("e0", 0, scored=True, circled=True)
    for step, label in enumerate(["bed", "bed", "sofa", "bed"]):
        entity.add(boxed(label, 0.8), (0, 0, 2 + step), f"v{step}", step)
    assert entity.confirmed("bed") and entity.rival("bed") is None
    for step in range(6):
        entity.overlay(boxed("sofa", 0.8), (step, 0, 1))
    assert entity.rival("bed") == "sofa"


def test_what_stands_before_the_edge_of_a_box_is_no_part_of_the_object():
    depth = np.full((48, 64), 3.0, np.float32)
    depth[:, :22] = 2.6
    seen = Observation(Pose((0, 0, 0), 0), depth=depth)
    points = points_of(seen, Detection("ball", 0.9, Box(0.25, 0.25, 0.75, 0.6)), Robot())
    assert np.allclose(points[:, 2], -3)
