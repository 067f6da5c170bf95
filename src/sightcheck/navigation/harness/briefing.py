"""The situation that a planner is told, cut to a fixed size."""

import math
from typing import Any

from sightcheck.navigation.harness.bearings import degrees_left
from sightcheck.navigation.harness.entities import Entity
from sightcheck.navigation.harness.going import last_guess
from sightcheck.navigation.harness.graph import Place
from sightcheck.navigation.harness.plausibility import misfit, note_company, stands_in
from sightcheck.navigation.harness.state import State
from sightcheck.navigation.harness.stop_gate import REACH
from sightcheck.navigation.household import room_fit, rooms_of
from sightcheck.navigation.mapping.frontiers import Frontier
from sightcheck.navigation.planners.protocol import Situation, Target
from sightcheck.navigation.senses import Point, heading_to

OBJECTS, FRONTIERS, FAILURES, LABELS, SUBGOALS_AROUND = 6, 8, 3, 6, 3


def situation_of(state: State) -> Situation:
    state.frontiers.refresh()
    progress, heading = state.progress, state.pose.heading
    rooms = {entity: state.room_of(entity) for entity in state.entities.values()}
    note_company(rooms)
    relevance = {entity: _relevance(state, entity, rooms) for entity in rooms}
    places = _recalled(state, relevance)
    sixths = (heading + n * math.tau / 6 for n in range(6))
    return Situation(
        kind=state.task.kind,
        task=state.task.text,
        steps_left=state.task.max_steps - state.step,
        view=state.view,
        subgoals=[
            s.model_copy() for s in progress.subgoals if abs(s.id - progress.active.id) <= SUBGOALS_AROUND
        ],
        subgoals_left=progress.left,
        walked=round(progress.walked, 1),
        new_room=state.in_new_room,
        climbed=state.climbed,
        unseen_degrees=0 if state.map.on_stairs else 60 * sum(map(state.worth_a_look, sixths)),
        room=_labels_in(state.room, rooms),
        objects=_objects(state, places, rooms, relevance),
        frontiers=_frontiers(state, rooms),
        places=[_place(state, place) for place in places],
        panoramas=list(state.working.panoramas),
        feedback=list(state.working.feedback),
        failures=state.reflection.failures[-FAILURES:],
    )


def _labels_in(room: int | None, rooms: dict[Entity, int | None]) -> list[str]:
    return [entity.label for entity, other in rooms.items() if room and other == room][-LABELS:]


def _sought(state: State) -> list[str]:
    """The most pressing first."""
    ahead = state.progress.subgoals[state.progress.active.id :]
    return [name for name in (state.query, *(subgoal.landmark for subgoal in ahead)) if name]


def _gated(state: State) -> str | None:
    """The name that the stop gate would test."""
    return state.progress.active.landmark if state.layers.stop_gate and not state.progress.left else None


def _relevance(state: State, entity: Entity, rooms: dict[Entity, int | None]) -> float:
    """An object of another label counts for a little, since the label may be wrong."""
    sought = _sought(state)
    if state.barred(entity.id, entity.position):
        return 0.0
    if any(map(entity.viewpoints, sought)):
        return 1.0 if entity.viewpoints(sought[0]) else 0.7
    if (name := _gated(state)) and stands_in(entity, name):
        return 0.8
    if not (sought and entity.doubtful):
        return 0.1
    others = [e.label for e, room in rooms.items() if room and room == rooms[entity] and e is not entity]
    return 0.5 if max((room_fit(room, others) for room in rooms_of(sought[0])), default=0) >= 0 else 0.2


def _recalled(state: State, relevance: dict[Entity, float]) -> list[Place]:
    def failures(place: Place) -> int:
        """Those of a place apply to going back there, and not to the walks that began there."""
        return len(state.reflection.about(place.id, place.position))

    return state.graph.retrieve(relevance.__getitem__, failures, state.step) if state.graph else []


def _objects(
    state: State, places: list[Place], rooms: dict[Entity, int | None], relevance: dict[Entity, float]
) -> list[Target]:
    sought, gated, guess = _sought(state), _gated(state), last_guess(state)

    def urgency(entity: Entity) -> tuple[float, float]:
        # An instruction's landmarks are sought room by room.
        here = 0.4 * (state.task.kind == "instruction" and rooms[entity] == state.room)
        return -relevance[entity] - here - (entity is guess), math.dist(entity.position, state.pose.position)

    known = dict.fromkeys([*state.working.hypotheses.values(), *(e for p in places for e in p.contains)])
    if guess:
        known[guess] = None
    targets = []
    for entity in sorted(known, key=urgency)[:OBJECTS]:
        name = next(filter(entity.viewpoints, sought), entity.label)
        targets.append(
            _target(
                state,
                entity.id,
                entity.position,
                state.map.distance(entity.points, within=REACH, optimistic=True),
                kind="object",
                label=name,
                view=entity.last_view,
                age=state.step - entity.last_step,
                floors=entity.floor - state.map.floor,
                confidence=round(entity.confidence(name), 2),
                sides=entity.sides(name),
                rival=entity.rival(name),
                misfit=bool(gated and misfit(entity, name)),
                faint=bool(gated and entity.faint(name)),
                outshone=any(other.outshines(entity, name) for other in known),
                last_guess=entity is guess,
                stand_in=bool(gated and stands_in(entity, gated)),
                doubtful=entity.doubtful,
                here=entity.floor == state.map.floor and rooms[entity] == state.room,
            )
        )
    for spot in state.spots.values():
        metres = state.map.distance(spot.position, within=REACH, optimistic=True)
        age = state.step - spot.step
        targets.append(_target(state, spot.id, spot.position, metres, kind="spot", view=spot.view, age=age))
    return targets


def _frontiers(state: State, rooms: dict[Entity, int | None]) -> list[Target]:
    def promise(item: tuple[str, Frontier]) -> tuple[bool, bool, float]:
        id, frontier = item
        return (
            state.barred(id, frontier.point),
            not frontier.stairs,
            frontier.cost - 2 * min(frontier.size, 2) + 10 * state.is_shadow(frontier),
        )

    return [
        _target(
            state,
            id,
            frontier.point,
            frontier.cost,
            kind="stairs" if frontier.stairs else "shadow" if state.is_shadow(frontier) else "frontier",
            here=state.rooms.of(frontier.point, frontier.floor) == state.room,
            size=round(frontier.size, 1),
            floors=_leads(state, frontier),
            near=_labels_in(state.rooms.of(frontier.point, frontier.floor), rooms),
        )
        for id, frontier in sorted(state.frontiers.current.items(), key=promise)[:FRONTIERS]
    ]


def _leads(state: State, frontier: Frontier) -> int:
    rise = frontier.point[1] - state.level
    if frontier.stairs and abs(rise) > state.robot.climb / 2:
        return 1 if rise > 0 else -1
    return frontier.floor - state.map.floor


def _place(state: State, place: Place) -> Target:
    return _target(
        state,
        place.id,
        place.position,
        state.map.distance(place.position, within=state.robot.step),
        kind="place",
        age=state.step - place.last_step,
        floors=place.floor - state.map.floor,
        near=[entity.label for entity in place.contains[:LABELS]],
    )


def _target(state: State, id: str, position: Point, metres: float, **particulars: Any) -> Target:
    progress = state.progress
    return Target(
        id=id,
        distance=round(metres, 1) if math.isfinite(metres) else None,
        bearing=degrees_left(state.pose.heading, heading_to(state.pose.position, position)),
        off_course=abs(degrees_left(progress.course, heading_to(progress.origin, position))),
        failures=len(state.reflection.about(id, position)),
        barred=state.barred(id, position),
        **particulars,
    )
