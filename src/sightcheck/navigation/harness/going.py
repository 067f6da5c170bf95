"""The two walks of navigate_to: out to a frontier, and up to an object."""

import math
from collections.abc import Callable

from sightcheck.navigation.executors.protocol import Executor
from sightcheck.navigation.harness.bearings import ahead, apart
from sightcheck.navigation.harness.entities import SIDE_DEGREES, SURE, Entity
from sightcheck.navigation.harness.goals import SAME_FRONTIER
from sightcheck.navigation.harness.state import Acting, State
from sightcheck.navigation.harness.stop_gate import REACH, SLACK
from sightcheck.navigation.harness.walking import (
    STAND_OFF,
    VANTAGE,
    face,
    look_at,
    other_side,
    walk,
)
from sightcheck.navigation.planners.protocol import Outcome
from sightcheck.navigation.senses import Point

NEAR = 2.0  # metres left to walk, from which an object's shape is known well enough to choose a side
PASS_BY = 1.4  # metres left to walk, at which a landmark on the way is reached
RECHECK_METRES = 0.7  # between looks at whether a frontier is still one
OPENING = 2.0  # square metres that are unseen to one side, as through a door that is passed
PROMISING = SURE / 3  # the support that is worth a detour
STEPS_A_STRIDE, SPARE_STEPS = 1.5, 20  # turns included, in reckoning a walk to the last guess


def explore(state: State, executor: Executor, id: str) -> Acting[Outcome]:
    frontier, news = state.frontiers.current[id], news_of(state)
    checked, entry = state.pose.position, state.trail.entry

    def ended() -> Outcome | None:
        nonlocal checked
        through = (
            state.trail.entry is not entry and apart(state.trail.entry.position, state.pose.position) > 0.2
        )
        if through or news():
            return "interrupted"
        if apart(checked, state.pose.position) < RECHECK_METRES:
            return None
        checked = state.pose.position
        if state.last_guess is None and last_guess(state):
            return "interrupted"
        aside = (state.map.unseen(state.pose.heading + side * math.pi / 2) for side in (-1, 1))
        if not state.map.on_stairs and max(aside) >= OPENING:
            return "interrupted"
        left = (math.dist(other.point, frontier.point) for other in state.map.frontiers())
        return None if min(left, default=math.inf) < SAME_FRONTIER else "arrived"

    outcome = yield from walk(state, executor, frontier.point, 0.4, ended)
    if outcome == "arrived" and math.dist(state.pose.position, frontier.point) < SAME_FRONTIER:
        yield from face(state, ahead(state.pose.position, frontier.facing, 1.0))
        state.frontiers.spent.append(frontier.point)
    return outcome


def approach(state: State, executor: Executor, entity: Entity) -> Acting[Outcome]:
    """In two legs, since where to stand is best chosen from close by."""
    if state.progress.left:
        return (yield from _leg(state, executor, entity, PASS_BY))
    outcome = yield from _leg(state, executor, entity, NEAR)
    if outcome == "arrived" and entity.scored:
        outcome = yield from size_up(state, executor, entity)
    for closer in (entity.scored, True):  # once more if the first walk ends short
        if outcome == "arrived":
            name = None if closer else in_doubt(state, entity)
            side = other_side(state, entity, name) if name else None
            outcome = yield from _leg(state, executor, entity, 0.0, side, STAND_OFF - 0.2 * closer)
            if side and outcome != "interrupted":
                outcome = "arrived"  # a side that cannot be reached leaves the direct way
        if outcome != "arrived" or to_walk(state, entity) <= SLACK:
            break
    if outcome == "arrived" and (entity.last_step < state.step - 4 or in_doubt(state, entity)):
        yield from look_at(state, entity)
    elif outcome == "arrived":
        yield from face(state, entity.position)
    return "no_progress" if outcome == "arrived" and to_walk(state, entity) > SLACK else outcome


def size_up(state: State, executor: Executor, entity: Entity) -> Acting[Outcome]:
    """Gather a detector's boxes from where the object fits the frame. Only if they confirm it, walk on."""
    if (name := in_doubt(state, entity)) is None:
        return "arrived"
    outcome = yield from _leg(state, executor, entity, VANTAGE - REACH)
    if outcome != "arrived":
        return outcome
    yield from _glance(state, entity)
    promising = in_doubt(state, entity) and entity.support(name) >= PROMISING
    if promising and (side := other_side(state, entity, name)):
        yield from walk(state, executor, side, 0.3, lambda: None if in_doubt(state, entity) else "arrived")
        yield from _glance(state, entity)
    entity.circled = entity.examined = True
    return "arrived" if entity.confirmed(name) else "interrupted"


def _glance(state: State, entity: Entity) -> Acting[None]:
    if in_doubt(state, entity):
        yield from face(state, entity.position)
        if entity.last_view != state.view:
            yield from state.act(None, closely=True)


def last_guess(state: State) -> Entity | None:
    """The best supported object, if it is faint and the steps left only just lead there."""
    name = state.progress.active.landmark
    if name is None or state.progress.left:
        return None
    fitting = [e for e in state.entities.values() if e.may_be(name) and not state.barred(e.id, e.position)]
    best = max(fitting, key=lambda entity: entity.support(name) - entity.dissent(name)[0] / 2, default=None)
    if best is None or not best.faint(name) or best.support(name) < PROMISING:
        return None
    strides, left = to_walk(state, best) / state.robot.step, state.task.max_steps - state.step
    if strides < left and (state.last_guess or left <= STEPS_A_STRIDE * strides + SPARE_STEPS):
        state.last_guess = best
        return best
    return None


def _leg(
    state: State,
    executor: Executor,
    entity: Entity,
    metres: float,
    side: Point | None = None,
    stand_off: float = STAND_OFF,
) -> Acting[Outcome]:
    """Walk until so few metres are left, and if `side` is given, until a second side is in view."""
    name = state.progress.active.landmark or ""
    sought = entity.may_be(name)

    def ended() -> Outcome | None:
        here = state.pose.position
        if sought and not entity.may_be(name):
            return "interrupted"
        # A box may also hold what stands before the object, so the last leg ends nearer.
        reach = stand_off if entity.scored and not metres else REACH + 0.2
        if apart(entity.nearest(here), here) > metres + reach:
            return None
        sided = side is None or entity.spread(name, here) >= SIDE_DEGREES
        return "arrived" if sided and to_walk(state, entity) <= metres else None

    if outcome := ended():
        return outcome
    goal = side or state.map.stand_near(entity.points, stand_off)
    return (yield from walk(state, executor, goal, 0.2, ended)) if goal else "unreachable"


def to_walk(state: State, entity: Entity) -> float:
    return state.map.distance(entity.points, within=REACH, optimistic=True)


def in_doubt(state: State, entity: Entity) -> str | None:
    """The name that the stop gate would want to see confirmed."""
    name = state.progress.subgoals[-1].landmark
    doubted = name and state.layers.stop_gate and entity.may_be(name) and not entity.confirmed(name)
    return name if name and doubted and not entity.faint(name) else None


def news_of(state: State) -> Callable[[], Outcome | None]:
    """Says "interrupted" once an object that was not known fits the active subgoal."""
    name = state.progress.active.landmark

    def fitting() -> set[str]:
        return {id for id, entity in state.working.hypotheses.items() if name and entity.may_be(name)}

    known = fitting()
    return lambda: "interrupted" if fitting() - known else None
