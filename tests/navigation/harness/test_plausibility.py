"""An object bears a wrong label from every side, so agreement between sides cannot catch it."""

import math
from dataclasses import replace

import pytest

from sightcheck.navigation.agent import Agent
from sightcheck.navigation.driving import drive
from sightcheck.navigation.harness.layers import Layers
from sightcheck.navigation.household import out_of_place, size_of
from sightcheck.navigation.houses.house import House
from sightcheck.navigation.houses.parts import Door, Furniture, Room
from sightcheck.navigation.planners.rules import RulePlanner
from sightcheck.navigation.senses import Pose, Robot, Task
from sightcheck.navigation.simulator.labels import Noise
from sightcheck.navigation.simulator.simulator import Simulator

FURNITURE = (
    Furniture("bathtub", 1.0, 0.5),
    Furniture("toilet", 2.3, 0.5),
    Furniture("sink", 3.0, 0.4),
    Furniture("sofa", 5.5, 0.55),
)


def search(goal, wrong, **options):
    """How it ended, and the true label of the piece that is nearest."""
    rooms = Room("bathroom", 0, 0, 3.5, 3.5), Room("living room", 3.5, 0, 7, 3.5)
    scene = House(rooms, doors=(Door(3.5, 2.6),), furniture=FURNITURE).scene()
    scene.things = [replace(thing, label=wrong.get(thing.label, thing.label)) for thing in scene.things]
    with Agent(Task("object", goal), Robot(), **options) as agent:
        walk = drive(agent, Simulator(scene, labels=Noise(0, 0)), Pose((1.5, 0, 3), 0))
    end = walk.poses[-1].position
    return agent.trace.status, min(FURNITURE, key=lambda piece: math.dist(piece.position, end)).label


def test_a_stop_at_a_sofa_in_a_bathroom_is_refused_and_the_real_one_found():
    class Stubborn(RulePlanner):
        def propose(self, context):
            now = context.situation
            refusals.update(feedback.detail for feedback in now.feedback if feedback.outcome == "refused")
            for target in now.objects:
                target.misfit &= bool(refusals)
            return super().propose(context)

    refusals = set()
    assert search("sofa", {"bathtub": "sofa"}, planner=Stubborn()) == ("stopped", "sofa")
    assert any("is unlike a sofa: it shares its room with: sink, toilet" in said for said in refusals)
    assert search("sofa", {"bathtub": "sofa"}, layers=Layers(stop_gate=False)) == ("stopped", "bathtub")


@pytest.mark.parametrize(
    ("name", "company", "odd"),
    [
        ("red couch", {"toilet", "sink"}, True),
        ("toilet", {"bed", "wardrobe"}, True),
        ("sofa", {"toilet"}, False),
        ("sofa", {"fridge", "stove", "sink"}, False),
        ("plant", {"toilet", "sink"}, False),
    ],
)
def test_only_a_bathroom_rules_a_thing_out_and_only_on_two_labels(name, company, odd):
    assert out_of_place(name, company) == odd


def test_only_a_plain_noun_has_a_size():
    assert size_of("Couch") == size_of("sofas") is not None
    assert size_of("dog bed") is None
