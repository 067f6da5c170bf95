"""What a proposal must pass before its tool runs. A refused one does not run."""

import math

from sightcheck.navigation.harness.entities import Entity
from sightcheck.navigation.harness.goals import Spot
from sightcheck.navigation.harness.graph import Place
from sightcheck.navigation.harness.state import State
from sightcheck.navigation.planners.protocol import LOST, Check, Proposal, Ruling, Tool

FRESH_STEPS = 60  # of the view that a walk rests on
FRESH_STEPS_TO_STOP = 20
PASSING = 2.5  # metres on foot within which a landmark counts as reached
LEAST_WALK = 1.0  # metres, for a subgoal that names nothing
MOST_QUERY_CHARACTERS = 100


def refuse(check: Check, reason: str, advice: Tool | None = None) -> Ruling:
    return Ruling(accepted=False, check=check, reason=reason, advice=advice)


def check(state: State, proposal: Proposal) -> Ruling | None:
    """The first refusal. The checks that compare a proposal with the past need memory."""
    if not state.layers.memory:
        return _arguments(state, proposal) or _reachability(state, proposal)
    checks = _arguments, _completion, _evidence, _fit, _past_failures, _reachability
    return next(filter(None, (each(state, proposal) for each in checks)), None)


def lacking(state: State) -> str | None:
    """What has not yet been observed of the active subgoal."""
    progress, subgoal = state.progress, state.progress.active
    if subgoal.floors and state.climbed * subgoal.floors <= 0:
        return f"the robot has not gone {'up' if subgoal.floors > 0 else 'down'} a floor"
    if subgoal.doorway and not state.in_new_room:
        return "the robot has not left the room"
    if name := subgoal.landmark:
        seen = (e for e in state.entities.values() if e.floor == state.map.floor and e.may_be(name))
        if not any(state.map.distance(entity.points, within=1.0) <= PASSING - 1.0 for entity in seen):
            return f"no {name} was seen within {PASSING} m on foot"
    elif not subgoal.floors and not subgoal.doorway and progress.walked < LEAST_WALK:
        return "the robot has hardly moved"
    return None


def _arguments(state: State, proposal: Proposal) -> Ruling | None:
    tool, target, progress = proposal.tool, state.find(proposal.target), state.progress
    if proposal.target is not None and state.position_of(proposal.target) is None:
        return refuse("arguments", "No target has that id.")
    if len(proposal.query or "") > MOST_QUERY_CHARACTERS:
        return refuse("arguments", f"A query has at most {MOST_QUERY_CHARACTERS} characters.")
    if {proposal.completes, proposal.abandons} - {None, progress.active.id}:
        return refuse("arguments", f"Only the active subgoal, {progress.active.id}, can end.")
    if ends_subgoal(proposal) and not progress.left and tool != "request_stop":
        return refuse("arguments", "The last subgoal ends by request_stop.")
    if tool == "navigate_to" and proposal.target is None:
        return refuse("arguments", "navigate_to needs a target.")
    names_an_object = isinstance(target, Entity) or (tool == "request_stop" and isinstance(target, Spot))
    if tool in ("observe", "ground_target", "request_stop") and proposal.target and not names_an_object:
        return refuse("arguments", f"The target of {tool} is an object.")
    if tool == "backtrack" and proposal.target and not isinstance(target, Entity | Place):
        return refuse("arguments", "The target of backtrack is a place or an object.")
    if tool == "backtrack" and proposal.target is None and state.last_walk_from is None:
        return refuse("arguments", "The robot has not walked anywhere yet.")
    if not (proposal.query or "").strip() and (
        tool == "retrieve_memory" or (tool == "ground_target" and not target)
    ):
        return refuse("arguments", f"{tool} needs a query.")
    if tool == "query_depth" and not (proposal.pixel and all(0 <= part <= 1 for part in proposal.pixel)):
        return refuse("arguments", "query_depth needs a pixel: two fractions from 0 to 1.")
    return None


def _completion(state: State, proposal: Proposal) -> Ruling | None:
    # The stop gate judges the last subgoal.
    if proposal.completes is not None and state.progress.left and (lack := lacking(state)):
        return refuse("subgoal", f"Subgoal {proposal.completes} is not done: {lack}.", "navigate_to")
    if proposal.abandons is None or state.progress.walked >= LOST or state.last_guess:
        return None
    # A landmark is sought in its room, and a door or stairs anywhere.
    untried = state.frontiers.current.values()
    if any(
        not state.progress.active.landmark
        or (state.rooms.of(f.point, f.floor) == state.room and not state.is_shadow(f))
        for f in untried
    ):
        return refuse("subgoal", "There is more to explore before this subgoal is given up.", "navigate_to")
    return None


def _evidence(state: State, proposal: Proposal) -> Ruling | None:
    target = state.find(proposal.target)
    if proposal.tool not in ("navigate_to", "request_stop") or not isinstance(target, Entity | Spot):
        return None
    views = target.views if isinstance(target, Entity) else {target.view: target.step}
    if proposal.evidence not in views:
        return refuse("provenance", f"The evidence must be a view that showed {target.id}.")
    if isinstance(target, Entity) and target.faint(state.progress.active.landmark or ""):
        return None  # it can only be a guess, and the detector may never show it again
    age = state.step - views[proposal.evidence]
    # What the frame cuts off may be missed however often it is looked at.
    lenient = proposal.tool == "navigate_to" or (isinstance(target, Entity) and state.is_too_near(target))
    if age > (FRESH_STEPS if lenient else FRESH_STEPS_TO_STOP):
        here = state.pose.position
        point = target.nearest(here) if isinstance(target, Entity) else target.position
        in_sight = math.dist(point, here) < PASSING and state.map.visible(here, point)
        advice: Tool = "observe" if in_sight else "backtrack"
        return refuse("freshness", f"View {proposal.evidence} is {age} steps old.", advice)
    return None


def _fit(state: State, proposal: Proposal) -> Ruling | None:
    """Any frontier may lead to a subgoal, but an object may belong to a later one or to another floor."""
    target, progress = state.find(proposal.target), state.progress
    if proposal.tool != "navigate_to" or not isinstance(target, Entity) or state.task.kind == "object":
        return None
    active, *later = progress.subgoals[progress.active.id + ends_subgoal(proposal) :]
    if active.landmark and target.may_be(active.landmark):
        if target.floor != state.map.floor and not active.floors and not state.climbed:
            return refuse(
                "subgoal", f"{target.id} is on another floor than the active subgoal.", "observe_panorama"
            )
    elif any(subgoal.landmark and target.may_be(subgoal.landmark) for subgoal in later):
        return refuse("subgoal", f"{target.id} fits a later subgoal, and subgoal {active.id} is not done.")
    return None


def ends_subgoal(proposal: Proposal) -> bool:
    return proposal.completes is not None or proposal.abandons is not None


def _past_failures(state: State, proposal: Proposal) -> Ruling | None:
    position = state.position_of(proposal.target)
    if proposal.tool not in ("navigate_to", "backtrack") or not proposal.target or not position:
        return None
    if failure := state.reflection.bar(proposal.target, position, state.step):
        return refuse("past_failure", f"This goal failed at step {failure.step}: {failure.kind}.")
    return None


def _reachability(state: State, proposal: Proposal) -> Ruling | None:
    target = state.find(proposal.target)
    if proposal.tool != "navigate_to" or target is None:
        return None  # the map lists only the frontiers that it can reach
    points = target.points if isinstance(target, Entity) else target.position
    if math.isinf(state.map.distance(points, within=1.0, optimistic=True)):
        return refuse("reachability", f"The map shows no way to {target.id}.")
    return None
