"""The motions that tools are made of."""

import math
from collections.abc import Callable

import numpy as np

from sightcheck.navigation.executors.protocol import Executor, turn_toward
from sightcheck.navigation.harness.bearings import ahead, degrees_left
from sightcheck.navigation.harness.entities import SIDE_DEGREES, Entity
from sightcheck.navigation.harness.state import Acting, State
from sightcheck.navigation.planners.protocol import Outcome
from sightcheck.navigation.senses import Action, Command, Point, heading_to

STAND_OFF = 0.65  # metres from an object's surface
VANTAGE = 1.5  # the same, for a detector's look: nearer, a level camera cuts its foot off
LONGEST_DETOUR = 2.5  # metres, to see a second side
STANDPOINTS = 24  # tried around an object


def walk(
    state: State, executor: Executor, goal: Point, within: float, ended: Callable[[], Outcome | None]
) -> Acting[Outcome]:
    executor.start(goal, within)
    while isinstance(answer := executor.step(state.observation), Command):
        yield from state.act(answer.action, colour=answer.colour)
        if outcome := ended():
            return outcome
    return answer.value


def face(state: State, point: Point) -> Acting[None]:
    while (turn := turn_toward(state.pose, point, state.robot)) is not None:
        yield from state.act(turn)


def look_at(state: State, entity: Entity) -> Acting[bool]:
    """Whether it was seen. A detector may miss it in one view, so both neighbouring views are tried."""
    began = state.views
    yield from face(state, entity.position)
    hopeless = entity.scored and state.is_too_near(entity)
    for turn in (None,) if hopeless else (None, Action.LEFT, Action.RIGHT, Action.RIGHT):
        if seen := state.views > began and entity.last_view == state.view:
            break
        yield from state.act(turn, closely=True)
    seen = seen or entity.last_view == state.view
    yield from face(state, entity.position)
    return seen


def sweep(state: State, ended: Callable[[], Outcome | None]) -> Acting[None]:
    """Turn through the headings that would show something new, the shorter way round."""
    start, turn = state.pose.heading, math.radians(state.robot.turn_degrees)
    every = max(1, round(math.radians(30) / turn))
    offsets = [n for n in range(every, round(math.tau / turn), every) if state.worth_a_look(start + n * turn)]
    while offsets and not ended():
        lefts = {n: degrees_left(state.pose.heading, start + n * turn) for n in offsets}
        nearest = min(offsets, key=lambda n: abs(lefts[n]))
        offsets.remove(nearest)
        if state.worth_a_look(start + nearest * turn):
            for _ in range(round(abs(lefts[nearest]) / state.robot.turn_degrees)):
                yield from state.act(Action.LEFT if lefts[nearest] > 0 else Action.RIGHT)


def other_side(state: State, entity: Entity, name: str) -> Point | None:
    """The nearest spot beside an object from which one more view would be from a second side."""
    # The walk ends a little short of the spot, hence the margin.
    spots = _standpoints(state, entity, lambda spot: entity.spread(name, spot) >= SIDE_DEGREES + 10)
    return min(spots, key=spots.__getitem__, default=None)


def furthest_side(state: State, entity: Entity) -> Point | None:
    """The spot beside an object whose view differs most from the robot's."""
    here = heading_to(entity.position, state.pose.position)
    spots = _standpoints(state, entity, lambda _: True)
    return max(
        spots, key=lambda spot: abs(degrees_left(here, heading_to(entity.position, spot))), default=None
    )


def examine(
    state: State, executor: Executor, entity: Entity, news: Callable[[], Outcome | None]
) -> Acting[None]:
    """See an object from the two sides that add most to what was seen of it."""
    entity.examined, label = True, entity.label

    def ended() -> Outcome | None:
        return "interrupted" if len(entity.aliases) > 1 and news() else None

    for _ in range(2):
        least = entity.spread(label) + SIDE_DEGREES / 2
        spots = _standpoints(state, entity, lambda spot: True)
        best = max(spots, key=lambda spot: entity.spread(label, spot) - 5 * spots[spot], default=None)
        if best is None or entity.spread(label, best) < least or ended():
            return
        if (yield from walk(state, executor, best, 0.2, ended)) == "arrived":
            yield from look_at(state, entity)


def _standpoints(state: State, entity: Entity, useful: Callable[[Point], bool]) -> dict[Point, float]:
    """Spots around an object and in its room, each with the walk there."""
    x, _, z = entity.position
    middle = x, state.level if entity.floor == state.map.floor else float(entity.points[:, 1].min()), z
    spots, room = {}, state.room_of(entity)
    for heading in np.linspace(0, math.tau, STANDPOINTS, endpoint=False).tolist():
        extents = (entity.points - middle) @ ahead((0, 0, 0), heading, 1)
        spot = ahead(middle, heading, float(extents.max()) + (VANTAGE if entity.scored else STAND_OFF))
        fits = useful(spot) and state.rooms.of(spot, entity.floor) == room
        if fits and state.map.stand_near(np.array([spot]), 0.15):
            spots[spot] = state.map.distance(spot, within=0.1)
    longest = state.map.distance(entity.points, within=STAND_OFF) + LONGEST_DETOUR
    return {spot: metres for spot, metres in spots.items() if metres < longest}
