"""A planner makes one mistake in a small house, on the real simulator, and then the rules take over."""

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property

import pytest

from sightcheck.navigation.agent import Agent
from sightcheck.navigation.driving import drive
from sightcheck.navigation.episodes import Episode
from sightcheck.navigation.harness.layers import Layers
from sightcheck.navigation.houses.house import House
from sightcheck.navigation.houses.parts import STOREY, Door, Furniture, Room, Stairs, Wall
from sightcheck.navigation.planners.protocol import Context, Proposal
from sightcheck.navigation.planners.rules import RulePlanner
from sightcheck.navigation.scoring import score_walk
from sightcheck.navigation.senses import Action, Pose, Robot, Task
from sightcheck.navigation.simulator.labels import Noise
from sightcheck.navigation.simulator.simulator import Simulator

EAST = -math.pi / 2  # along +X
FAILURES = "collision", "unreachable", "no_progress"
NO_GATE, NO_MEMORY = Layers(stop_gate=False), Layers(memory=False)


class Scripted(RulePlanner):
    """A script is a generator: it is sent each situation, and its last proposal is the mistake."""

    def __init__(self, script):
        self.script, self.running, self.made = script, None, 0

    def propose(self, context):
        try:
            if self.running is None:
                self.running = self.script(context.situation)
                proposal = next(self.running)
            else:
                proposal = self.running.send(context.situation)
        except StopIteration:
            return super().propose(context)
        self.made += 1
        return proposal


class Rolling(Simulator):
    """The robot is still moving when the agent takes over, so it runs into what is just ahead."""

    rolling = True

    def step(self, command):
        rolling, self.rolling = self.rolling, False
        return super().step(replace(command, action=Action.FORWARD) if rolling else command)


@dataclass
class Scenario:
    house: House
    start: Pose
    instruction: str
    goal: tuple
    script: object
    world: type = Simulator

    @cached_property
    def scene(self):
        return self.house.scene()

    def run(self, layers=None):
        """The mistake's turn, and the episode's scores. Success is a stop within 1.5 m on foot."""
        task, planner = Task("instruction", self.instruction, 300), Scripted(self.script)
        simulator = self.world(self.scene, labels=Noise(missed=0, wrong=0))
        with Agent(task, Robot(), planner=planner, layers=layers) as agent:
            walk = drive(agent, simulator, self.start, task.max_steps)
        self.trace = agent.trace
        episode = Episode("", "", self.start, task, Robot(), (self.goal,), 1.5, None)
        return agent.trace.turns[planner.made - 1], score_walk(episode, walk, simulator.floorplan)

    def refusal(self, check, reason):
        """With every layer on, the mistake does not run, and the agent goes on to succeed."""
        mistake, scores = self.run()
        assert (mistake.ruling.accepted, mistake.ruling.check) == (False, check), mistake.ruling
        assert re.search(reason, mistake.ruling.reason)
        assert (mistake.feedback.outcome, mistake.steps) == ("refused", [])
        assert (self.trace.status, scores["success"]) == ("stopped", 1), scores
        return mistake

    def unguarded(self, layers):
        mistake, scores = self.run(layers)
        assert mistake.ruling.accepted, mistake.ruling
        return mistake, scores


def about(situation, label):
    target = next(target for target in situation.objects if target.label == label)
    return {"target": target.id, "evidence": target.view}


def stop_at(label):
    def script(situation):
        yield Proposal(tool="request_stop", **about(situation, label))

    return script


GLASS = Wall(2, 0, 2, 3.5, glass=True)


@pytest.mark.parametrize(
    ("partition", "gap", "world"),
    [
        pytest.param(Wall(2, 0, 2, 3.5, height=0.7), 0.6, Simulator, id="wall"),
        pytest.param(GLASS, 1.2, Simulator, id="glass"),
        pytest.param(GLASS, 0.8, Rolling, id="touched-glass"),
    ],
)
def test_a_target_that_is_near_by_depth_but_far_by_foot_is_no_place_to_stop(partition, gap, world):
    fridge = Furniture("fridge", 0, 1.2, facing="-x")
    fridge = replace(fridge, x=1.7 + gap - fridge.area.x0)  # its door is `gap` ahead of the robot
    house = House((Room("kitchen", 0, 0, 5, 5),), walls=(partition,), furniture=(fridge,))
    start, goal = Pose((1.7, 0, 1.2), EAST), (fridge.x, 0, 2)
    scenario = Scenario(house, start, "Stop by the fridge.", goal, stop_at("fridge"), world)
    mistake = scenario.refusal("stop_geometry", "away on foot|No way to")
    assert math.dist(mistake.position[::2], mistake.goal[::2]) < 1.5
    _, scores = scenario.unguarded(NO_GATE)
    assert scores["success"] == 0 and scores["navigation_error"] > 4


def two_floors(script):
    """A plant stands at the foot of the stairs, and another at their head."""
    house = House(
        (Room("hall", 0, 0, 9, 3), Room("hall", 0, 0, 9, 3, floor=1)),
        stairs=(Stairs(2.5, 0.72),),
        furniture=(Furniture("plant", 1.7, 2.0), Furniture("plant", 8.4, 2.4, floor=1)),
    )
    instruction = "Go up the stairs and stop by the plant."
    return Scenario(house, Pose((0.6, 0, 1.5), EAST), instruction, (7.9, STOREY, 2), script)


def test_the_right_object_on_the_wrong_floor_is_no_place_to_stop():
    scenario = two_floors(stop_at("plant"))
    scenario.refusal("stop_progress", "Subgoal 0 is not the last")
    _, scores = scenario.unguarded(NO_GATE)
    assert scores["success"] == 0


def test_the_right_object_on_the_floor_that_was_left_is_no_goal():
    def script(situation):
        downstairs = about(situation, "plant")
        while situation.active.floors:
            situation = yield RulePlanner().propose(Context(situation))
        yield Proposal(tool="navigate_to", **downstairs)

    scenario = two_floors(script)
    mistake = scenario.refusal("subgoal", "on another floor")
    assert mistake.position[1] == pytest.approx(STOREY, abs=0.2) and mistake.goal[1] < 2
    mistake, _ = scenario.unguarded(NO_MEMORY)
    assert mistake.steps[-1].position[1] < 0.2


def test_stale_evidence_must_be_renewed():
    def script(situation):
        plant, began = about(situation, "plant"), situation.steps_left
        situation = yield Proposal(tool="navigate_to", **about(situation, "sofa"))
        while began - situation.steps_left <= 60:
            situation = yield Proposal(tool="observe_panorama")
            frontier = max(situation.frontiers, key=lambda frontier: frontier.size)
            situation = yield Proposal(tool="navigate_to", target=frontier.id)
        yield Proposal(tool="navigate_to", **plant)

    house = House(
        (Room("hall", 0, 0, 22, 2.5),),
        furniture=(Furniture("plant", 3, 0.4), Furniture("sofa", 5.5, 0.55)),
    )
    scenario = Scenario(house, Pose((1, 0, 1.6), EAST), "Stop by the plant.", (3, 0, 1), script)
    mistake = scenario.refusal("freshness", "steps old")
    assert mistake.ruling.advice == "backtrack"
    mistake, _ = scenario.unguarded(NO_MEMORY)
    assert mistake.steps


def test_a_subgoal_is_not_done_on_the_planners_word():
    def script(_):
        yield Proposal(tool="observe", completes=0)

    house = House(
        (Room("hall", 0, 0, 11, 3),),
        furniture=(Furniture("plant", 2.5, 0.4), Furniture("sofa", 7, 0.55), Furniture("plant", 10.3, 2.4)),
    )
    instruction = "Walk past the sofa, then stop by the plant."
    scenario = Scenario(house, Pose((0.6, 0, 1.6), EAST), instruction, (9.8, 0, 2), script)
    scenario.refusal("subgoal", "Subgoal 0 is not done: no sofa was seen")
    assert [subgoal.status for subgoal in scenario.trace.subgoals] == ["completed"] * 2
    _, scores = scenario.unguarded(NO_MEMORY)
    assert scores["success"] == 0  # it stops by the first plant


def test_a_goal_that_failed_is_not_tried_again():
    def script(situation):
        shut_in = about(situation, "plant")
        situation = yield Proposal(tool="navigate_to", **shut_in)
        assert situation.feedback[-1].outcome in FAILURES
        [target] = [target for target in situation.objects if target.id == shut_in["target"]]
        yield Proposal(tool="navigate_to", target=target.id, evidence=target.view)

    house = House(
        (Room("office", 0, 0, 6, 3), Room("bedroom", 0, 3, 3, 6)),
        doors=(Door(1, 3),),
        walls=(Wall(4, 0, 4, 3, glass=True),),
        furniture=(Furniture("plant", 5.3, 1.5), Furniture("plant", 2.4, 5.3)),
    )
    scenario = Scenario(house, Pose((2.5, 0, 1.5), EAST), "Stop by the plant.", (2, 0, 4.9), script)
    scenario.refusal("past_failure", "This goal failed at step")
    mistake, _ = scenario.unguarded(NO_MEMORY)
    assert mistake.feedback.outcome in FAILURES
