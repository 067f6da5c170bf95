"""The agent on the real simulator, in a flat of two rooms."""

import math
from dataclasses import replace
from itertools import cycle

import pytest

from sightcheck.core.errors import InputError
from sightcheck.navigation.agent import Agent
from sightcheck.navigation.driving import drive
from sightcheck.navigation.harness.layers import ARMS
from sightcheck.navigation.houses.house import House
from sightcheck.navigation.houses.parts import Door, Furniture, Room
from sightcheck.navigation.planners.protocol import Proposal, UnreadableProposal
from sightcheck.navigation.planners.rules import RulePlanner
from sightcheck.navigation.senses import Action, Pose, Robot, Task
from sightcheck.navigation.simulator.labels import Noise
from sightcheck.navigation.simulator.simulator import Simulator
from sightcheck.navigation.trace import read_trace
from sightcheck.verifier.verdict import Verdict

START = Pose((1.0, 0.0, 2.0), -math.pi / 2)
BED = Task("object", "bed", 200)
TRUTH = Noise(0, 0)


@pytest.fixture(scope="module")
def flat():
    rooms = Room("living room", 0, 0, 4, 4), Room("bedroom", 4, 0, 8, 4)
    furniture = Furniture("plant", 3.4, 1.8), Furniture("bed", 5.6, 1.1), Furniture("plant", 7.4, 3.4)
    return House(rooms, doors=(Door(4, 3.2),), furniture=furniture).scene()


class Says(RulePlanner):
    def __init__(self, *proposals):
        self.proposals, self.situations = list(proposals), []

    def propose(self, context):
        self.situations.append(context.situation)
        if not self.proposals:
            return super().propose(context)
        proposal = self.proposals.pop(0)
        if isinstance(proposal, Exception):
            raise proposal
        return Proposal(**proposal)


def run(scene, task=BED, noise=TRUTH, **options):
    with Agent(task, Robot(), **options) as agent:
        walk = drive(agent, Simulator(scene, labels=noise, colour_size=(64, 48)), START, task.max_steps)
    return agent.trace, walk


def beside_the_bed(scene, walk):
    [bed], (x, _, z) = scene.find("bed"), walk.poses[-1].position
    gaps = max(bed.low[0] - x, 0, x - bed.high[0]), max(bed.low[2] - z, 0, z - bed.high[2])
    return walk.stopped and x > 4 and math.hypot(*gaps) < 1.1


@pytest.mark.parametrize("arm", ARMS)
def test_every_arm_finds_an_object_in_the_next_room(flat, arm):
    trace, walk = run(flat, noise=Noise(0.2, 0), layers=ARMS[arm])
    assert trace.status == "stopped" and beside_the_bed(flat, walk)
    assert [step.action for step in trace.steps] == list(walk.actions)


def test_an_instruction_leads_past_the_same_object_in_the_wrong_room(flat):
    trace, walk = run(flat, Task("instruction", "Go into the bedroom and stop by the plant."))
    assert [subgoal.status for subgoal in trace.subgoals] == ["completed"] * 2
    assert math.dist(walk.poses[-1].position, (7.4, 0, 3.4)) < 1.5


@pytest.mark.parametrize(
    ("proposal", "check"),
    [
        ({"tool": "navigate_to"}, "arguments"),
        ({"tool": "navigate_to", "target": "e99"}, "arguments"),
        ({"tool": "query_depth", "pixel": (0.5, math.nan)}, "arguments"),
        ({"tool": "retrieve_memory", "query": " "}, "arguments"),
        ({"tool": "backtrack"}, "arguments"),
        ({"tool": "observe", "completes": 3}, "arguments"),
        ({"tool": "navigate_to", "target": "e0", "evidence": "v99"}, "provenance"),
        ({"tool": "request_stop", "abandons": 0}, "subgoal"),
        ({"tool": "request_stop", "target": "e0", "evidence": "v1"}, "stop_semantic"),
        (UnreadableProposal("That is no JSON."), "arguments"),
    ],
)
def test_a_planner_that_is_always_refused_is_told_why_moves_nothing_and_ends(flat, proposal, check):
    planner = Says(*[proposal] * 50)
    trace, walk = run(flat, planner=planner)
    assert {ruling.check for ruling in trace.refusals} == {check} and len(trace.refusals) == len(trace.turns)
    assert planner.situations[-1].feedback[-1].detail == trace.refusals[0].reason
    assert (trace.status, walk.actions) == ("gave up", (Action.STOP,))


def test_a_planner_that_only_looks_ends(flat):
    trace, walk = run(flat, planner=Says(*[{"tool": "observe"}] * 50))
    assert (trace.status, walk.actions, trace.refusals) == ("gave up", (Action.STOP,), [])


def test_a_measured_spot_can_be_walked_to_and_back_from(flat):
    planner = Says(
        {"tool": "retrieve_memory", "query": "fridge"},
        {"tool": "ground_target", "query": "plant"},
        {"tool": "query_depth", "pixel": (0.5, 0.9)},
        {"tool": "navigate_to", "target": "s0", "evidence": "v1"},
        {"tool": "backtrack"},
    )
    turns = run(flat, replace(BED, max_steps=30), planner=planner)[0].turns
    assert [turn.feedback.outcome for turn in turns[:5]] == [
        "not_found",
        "done",
        "done",
        "arrived",
        "arrived",
    ]
    assert turns[3].goal == pytest.approx((2.8, 0, 2), abs=0.15)
    assert (
        math.dist(turns[4].position, START.position) > 0.7 > 2 * math.dist(turns[5].position, START.position)
    )


def test_the_context_is_no_larger_at_step_500_than_at_step_50():
    """A furnished hall fills every list by step 50, and then the graph goes on growing."""
    labels = cycle(["plant", "chair", "lamp"])
    furniture = [Furniture(next(labels), x + 0.5, z) for x in range(0, 45, 2) for z in (0.4, 2.6)]
    hall = House((Room("hall", 0, 0, 45, 3),), furniture=tuple(furniture)).scene()
    planner, task = Says(), Task("object", "bed", 500)
    robot = Robot(step=0.1)
    simulator = Simulator(hall, robot, labels=TRUTH, depth_size=(32, 24))
    with Agent(task, robot, planner=planner) as agent:
        drive(agent, simulator, Pose((1, 0, 1.5), 0), 500)
    early = [s for s in planner.situations if s.steps_left >= 450]
    late = [s for s in planner.situations if s.steps_left <= 50]
    assert late and len(agent.trace.objects) > 30

    def entries(situation):
        return sum(len(value) for _, value in situation if isinstance(value, list))

    assert max(map(entries, late)) <= max(map(entries, early))
    # Ids and distances gain digits.
    assert max(len(s.model_dump_json()) for s in late) <= 1.05 * max(len(s.model_dump_json()) for s in early)


def test_a_verifier_can_veto_a_stop(flat):
    class Denies:
        def check_all(self, images, claims):
            asked.extend(claims)
            return [Verdict(False, 0.9)]

    asked = []
    trace, _ = run(flat, replace(BED, max_steps=100), verifier=Denies())
    assert asked == ["There is a bed in view."] * 2 and trace.status != "stopped"


def test_a_trace_can_be_read_while_it_is_written_and_changes_no_action(flat, tmp_path):
    class Reads(RulePlanner):
        def propose(self, context):
            saved.append(len(read_trace(tmp_path).turns))
            return super().propose(context)

    saved = []
    trace, walk = run(flat, planner=Reads(), out=tmp_path)
    assert saved == list(range(len(trace.turns))) and read_trace(tmp_path) == trace
    assert all(
        (tmp_path / each.picture).exists() for each in [*trace.floors, *(t.frame for t in trace.turns)]
    )
    assert walk == run(flat)[1]


def test_frames_with_no_labels_need_a_detector(flat):
    with pytest.raises(InputError, match="no detections"):
        run(flat, noise=None)
