"""A stop is a request. It must pass three gates: progress, geometry and semantic identity."""

import math

from PIL import Image

from sightcheck.navigation.executors.protocol import turn_toward
from sightcheck.navigation.harness.checks import lacking, refuse
from sightcheck.navigation.harness.claims import claim_about
from sightcheck.navigation.harness.entities import Entity
from sightcheck.navigation.harness.plausibility import misfit
from sightcheck.navigation.harness.state import Acting, State
from sightcheck.navigation.planners.protocol import Proposal, Ruling, Tool
from sightcheck.verifier.guard import Guard

REACH = 0.9  # metres from an object's surface; Habitat's view points lie within 1 m
MOST_VETOES = 2
SLACK = 0.12  # metres left to walk: one cell, since the map may hold the robot's own to be too tight


def gate(
    state: State, proposal: Proposal, verifier: Guard | None, notices: list[str]
) -> Acting[Ruling | None]:
    """The refusal, if any. The verifier is the dearest, so it is asked last."""
    target, name = state.find(proposal.target), state.progress.active.landmark
    if state.progress.left:
        return refuse(
            "stop_progress", f"Subgoal {state.progress.active.id} is not the last one.", "navigate_to"
        )
    if name is None:
        lack = lacking(state)
        return (
            refuse("stop_progress", f"The last subgoal is not done: {lack}.", "navigate_to") if lack else None
        )
    if not isinstance(target, Entity) or not target.viewpoints(name):
        return refuse(
            "stop_semantic", f"The target must be an object that was seen as a {name}.", "ground_target"
        )
    if refusal := _geometry(state, target) or _agreement(target, name):
        return refusal
    if state.progress.active.floors and (lack := lacking(state)):
        return refuse("stop_progress", f"The last subgoal is not done: {lack}.", "navigate_to")
    if verifier is None:
        return None
    if turn_toward(state.pose, target.position, state.robot) is not None:
        return refuse("stop_semantic", f"The verifier needs {target.id} in view.", "observe")
    yield from state.colour()
    assert state.observation.colour is not None
    [verdict] = verifier.check_all(Image.fromarray(state.observation.colour), [claim_about(name)])
    if verdict.notice and verdict.notice not in notices:
        notices.append(verdict.notice)
    if verdict.ok:
        return None
    target.vetoes += 1
    advice: Tool | None = "observe" if target.vetoes < MOST_VETOES else None
    return refuse("stop_semantic", f"The verifier sees no {name} in this view.", advice)


def _geometry(state: State, target: Entity) -> Ruling | None:
    if target.floor != state.map.floor:
        return refuse("stop_geometry", f"{target.id} is on another floor.", "navigate_to")
    metres = state.map.distance(target.points, within=REACH)
    if math.isinf(metres):
        return refuse("stop_geometry", f"No way to {target.id} has been seen.", "navigate_to")
    if metres > SLACK:
        return refuse("stop_geometry", f"{target.id} is {metres + REACH:.1f} m away on foot.", "navigate_to")
    return None


def _agreement(target: Entity, name: str) -> Ruling | None:
    if rival := target.rival(name):
        return refuse("stop_semantic", f"In more views, {target.id} is a {rival}.")
    if reason := misfit(target, name):
        return refuse("stop_semantic", f"{target.id} is unlike a {name}: it {reason}.")
    if target.confirmed(name):
        return None
    how = "too faintly" if target.scored else "from one side only"
    advice: Tool | None = None if target.faint(name) else "observe"
    return refuse("stop_semantic", f"{target.id} was seen as a {name} {how}.", advice)
