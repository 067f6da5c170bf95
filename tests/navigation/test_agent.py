"""The agent on the real simulator, in a flat of two rooms."""

import math
import re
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
from sightcheck.navigation.senses import Action, Command, Pose, Robot, Task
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
    """A furnished hall and three refused stops fill every list by step 50; the graph goes on growing."""
    labels = cycle(["plant", "chair", "lamp"])
    furniture = [Furniture(next(labels), x + 0.5, z) for x in range(0, 30, 2) for z in (0.4, 2.6)]
    hall = House((Room("hall", 0, 0, 30, 3),), furniture=tuple(furniture)).scene()
    planner = Says(*[{"tool": "observe_panorama"}] * 2, *[{"tool": "request_stop"}] * 3)
    task = Task("object", "bed", 500)
    simulator = Simulator(hall, labels=TRUTH, depth_size=(32, 24))
    with Agent(task, Robot(), planner=planner) as agent:
        drive(agent, simulator, Pose((1, 0, 1.5), START.heading), 500)
    early = [s for s in planner.situations if s.steps_left >= 450]
    late = [s for s in planner.situations if s.steps_left <= 50]
    assert late and len(agent.trace.objects) > 20
    for name in ("subgoals", "room", "objects", "places", "panoramas", "feedback", "failures"):
        assert max(len(getattr(s, name)) for s in late) <= max(len(getattr(s, name)) for s in early), name

    def size(situation):
        """Ids and distances gain digits, so a number counts as one character."""
        return len(re.sub(r"-?[\d.]+", "0", situation.model_dump_json()))

    assert max(map(size, late)) <= max(map(size, early))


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


def test_a_detector_runs_on_few_frames_and_outlines_only_when_asked(flat):
    class Oracle:
        frames = outlines = 0

        def detect(self, colour, phrases):
            self.frames += 1
            labelled = Simulator(flat, labels=TRUTH)
            labelled.reset(simulator.step(Command(None)).pose)
            seen = labelled.step(Command(None, depth=True)).detections
            return [replace(each, mask=None) for each in seen if each.label in phrases]

        def outline(self, colour, detection):
            self.outlines += 1
            return detection

    simulator, detector = Simulator(flat, colour_size=(64, 48)), Oracle()
    agent = Agent(BED, Robot(), detector=detector, planner=Says({"tool": "ground_target", "query": "plant"}))
    walk = drive(agent, simulator, START)
    assert beside_the_bed(flat, walk)
    assert detector.outlines == 1 and detector.frames < len(walk.actions) / 2


def test_frames_with_no_labels_need_a_detector(flat):
    with pytest.raises(InputError, match="no detections"):
        run(flat, noise=None)
