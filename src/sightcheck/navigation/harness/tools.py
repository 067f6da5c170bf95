"""Seven of the eight tools; request_stop is the stop gate. Each runs only once its proposal has passed."""

import math
from collections.abc import Callable
from itertools import count

import numpy as np

from sightcheck.core.regions import Box
from sightcheck.navigation.executors.protocol import Executor
from sightcheck.navigation.harness.bearings import ahead, apart
from sightcheck.navigation.harness.entities import SIDE_DEGREES, Entity
from sightcheck.navigation.harness.goals import SAME_FRONTIER, Spot
from sightcheck.navigation.harness.state import Acting, State
from sightcheck.navigation.harness.stop_gate import REACH, SLACK
from sightcheck.navigation.harness.walking import (
    STAND_OFF,
    examine,
    face,
    furthest_side,
    look_at,
    other_side,
    sweep,
    walk,
)
from sightcheck.navigation.household import same_thing
from sightcheck.navigation.mapping.points import points_of
from sightcheck.navigation.planners.protocol import Outcome, Proposal
from sightcheck.navigation.senses import Detection, Point

Result = tuple[Outcome, str]

NEAR = 2.0  # metres left to walk, from which an object's shape is known well enough to choose a side
PASS_BY = 1.4  # metres left to walk, at which a landmark on the way is reached
RECHECK_METRES = 0.7  # between looks at whether a frontier is still one
OPENING = 2.0  # square metres that are unseen to one side, as through a door that is passed
PATCH = 5  # pixels across, for query_depth
MOST_SPOTS, MOST_LABELS = 2, 8


class Tools:
    def __init__(self, state: State, executor: Executor) -> None:
        self.state, self.executor, self._spots = state, executor, count()

    def run(self, proposal: Proposal) -> Acting[Result]:
        target, query = self.state.find(proposal.target), (proposal.query or "").strip()
        entity = target if isinstance(target, Entity) else None
        match proposal.tool:
            case "observe":
                return (yield from self.observe(entity))
            case "observe_panorama":
                return (yield from self.observe_panorama())
            case "retrieve_memory":
                return self.retrieve_memory(query)
            case "ground_target":
                return (yield from self.ground_target(entity, query))
            case "query_depth":
                assert proposal.pixel
                return self.query_depth(*proposal.pixel)
            case "navigate_to":
                assert proposal.target
                return (yield from self.navigate_to(proposal.target))
            case _:
                return (yield from self.backtrack(proposal.target))

    def observe(self, entity: Entity | None) -> Acting[Result]:
        state = self.state
        if entity is None:
            yield from state.act(None, closely=True)
            return "done", ""
        name = self._in_doubt(entity)
        if name and self._to_walk(entity) <= NEAR:
            entity.circled = True
            if side := other_side(state, entity, name):
                yield from walk(state, self.executor, side, 0.2, lambda: None)
        elif entity.vetoes:
            if side := furthest_side(state, entity):
                yield from walk(state, self.executor, side, 0.2, lambda: None)
        elif entity.doubtful and not entity.may_be(state.progress.active.landmark or ""):
            yield from examine(state, self.executor, entity, self._news())
        seen = yield from look_at(state, entity)
        return ("done", "") if seen else ("not_found", f"{entity.id} is not seen.")

    def observe_panorama(self) -> Acting[Result]:
        state, began = self.state, self.state.step
        yield from sweep(state, self._news())
        labels = sorted({entity.label for entity in state.entities.values() if entity.last_step >= began})
        if state.layers.memory:
            state.working.panoramas.append(labels[:MOST_LABELS])
        return "done", "" if state.step > began else "Nothing is unseen from here."

    def retrieve_memory(self, query: str) -> Result:
        self.state.query = query
        known = sum(entity.may_be(query) for entity in self.state.entities.values())
        return ("done", f"{known} known.") if known else ("not_found", "No such object is known.")

    def ground_target(self, entity: Entity | None, query: str) -> Acting[Result]:
        state = self.state
        if entity:
            yield from look_at(state, entity)
        name = query or (entity.label if entity else "")
        detections = state.detections
        if state.detector:
            yield from state.colour()
            assert state.observation.colour is not None
            if entity is None:
                detections = state.detector.detect(state.observation.colour, [name])
            best = [detection for detection in detections if same_thing(detection.label, name)][:1]
            detections = [state.detector.outline(state.observation.colour, each) for each in best]
        found = state.perceive([detection for detection in detections if same_thing(detection.label, name)])
        if not found or (entity and entity not in found):
            return "not_found", f"No {name} is seen there."
        state.query = name
        return "done", f"It is {(entity or found[0]).id}."

    def query_depth(self, across: float, down: float) -> Result:
        state = self.state
        assert state.observation.depth is not None
        rows, columns = state.observation.depth.shape
        patch = np.zeros((rows, columns), bool)
        row, column = min(int(down * rows), rows - 1), min(int(across * columns), columns - 1)
        half = PATCH // 2
        patch[max(0, row - half) : row + half + 1, max(0, column - half) : column + half + 1] = True
        points = points_of(state.observation, Detection("", 1.0, Box(0, 0, 1, 1), patch), state.robot)
        if not len(points):
            return "not_found", "There is no depth reading at that pixel."
        x, y, z = np.median(points, axis=0).tolist()
        spot = Spot(f"s{next(self._spots)}", (x, y, z), state.view, state.step)
        state.spots = dict([*state.spots.items(), (spot.id, spot)][-MOST_SPOTS:])
        return "done", f"{spot.id} is {apart(state.pose.position, spot.position):.1f} m away."

    def navigate_to(self, id: str) -> Acting[Result]:
        state, target, start = self.state, self.state.find(id), self.state.pose.position
        if isinstance(target, Entity):
            outcome = yield from self._approach(target)
        elif target is None:
            outcome = yield from self._explore(id)
        else:
            goal = state.map.stand_near(np.array([target.position]), STAND_OFF) or target.position
            outcome = yield from walk(state, self.executor, goal, state.robot.step, self._news())
        if state.pose.position != start:
            state.last_walk_from = start
        return outcome, ""

    def backtrack(self, id: str | None) -> Acting[Result]:
        state, target, start = self.state, self.state.find(id), self.state.pose.position
        goal: Point | None = target.position if target else state.last_walk_from
        ended: Callable[[], Outcome | None] = self._news()
        if isinstance(target, Entity):
            seen_from = [point for viewpoints in target.aliases.values() for point in viewpoints]
            goal, began = min(seen_from, key=lambda point: math.dist(point, target.position)), state.step

            def ended() -> Outcome | None:
                return "arrived" if target.last_step > began else None

        assert goal
        outcome = yield from walk(state, self.executor, goal, state.robot.step, ended)
        state.last_walk_from = start
        if isinstance(target, Entity) and outcome == "arrived" and target.last_view != state.view:
            return (yield from self.observe(target))
        return outcome, ""

    def _explore(self, id: str) -> Acting[Outcome]:
        state, frontier, news = self.state, self.state.frontiers.current[id], self._news()
        checked, entry = state.pose.position, state.entry

        def ended() -> Outcome | None:
            nonlocal checked
            if news() or (
                state.entry is not entry and apart(state.entry.position, state.pose.position) > 0.2
            ):
                return "interrupted"
            if apart(checked, state.pose.position) < RECHECK_METRES:
                return None
            checked = state.pose.position
            aside = (state.map.unseen(state.pose.heading + side * math.pi / 2) for side in (-1, 1))
            if not state.map.on_stairs and max(aside) >= OPENING:
                return "interrupted"
            left = (math.dist(other.point, frontier.point) for other in state.map.frontiers())
            return None if min(left, default=math.inf) < SAME_FRONTIER else "arrived"

        outcome = yield from walk(state, self.executor, frontier.point, 0.4, ended)
        if outcome == "arrived" and math.dist(state.pose.position, frontier.point) < SAME_FRONTIER:
            yield from face(state, ahead(state.pose.position, frontier.facing, 1.0))
            state.frontiers.spent.append(frontier.point)
        return outcome

    def _approach(self, entity: Entity) -> Acting[Outcome]:
        """In two legs, since where to stand is best chosen from close by."""
        state = self.state
        if state.progress.left:
            return (yield from self._leg(entity, PASS_BY))
        outcome = yield from self._leg(entity, NEAR)
        for closer in (False, True):  # once more if the first walk ends short
            if outcome == "arrived":
                name = None if closer else self._in_doubt(entity)
                side = other_side(state, entity, name) if name else None
                outcome = yield from self._leg(entity, 0.0, side, STAND_OFF - 0.2 * closer)
                if side and outcome != "interrupted":
                    outcome = "arrived"  # a side that cannot be reached leaves the direct way
            if outcome != "arrived" or self._to_walk(entity) <= SLACK:
                break
        if outcome == "arrived" and (entity.last_step < state.step - 4 or self._in_doubt(entity)):
            yield from look_at(state, entity)
        elif outcome == "arrived":
            yield from face(state, entity.position)
        return "no_progress" if outcome == "arrived" and self._to_walk(entity) > SLACK else outcome

    def _leg(
        self, entity: Entity, metres: float, side: Point | None = None, stand_off: float = STAND_OFF
    ) -> Acting[Outcome]:
        """Walk until so few metres are left, and if `side` is given, until a second side is in view."""
        state, name = self.state, self.state.progress.active.landmark or ""
        sought = entity.may_be(name)

        def ended() -> Outcome | None:
            here = state.pose.position
            if sought and not entity.may_be(name):
                return "interrupted"
            if apart(entity.nearest(here), here) > metres + REACH + 0.2:
                return None
            sided = side is None or entity.spread(name, here) >= SIDE_DEGREES
            return "arrived" if sided and self._to_walk(entity) <= metres else None

        if outcome := ended():
            return outcome
        goal = side or state.map.stand_near(entity.points, stand_off)
        return (yield from walk(state, self.executor, goal, 0.2, ended)) if goal else "unreachable"

    def _to_walk(self, entity: Entity) -> float:
        return self.state.map.distance(entity.points, within=REACH, optimistic=True)

    def _in_doubt(self, entity: Entity) -> str | None:
        """The name that the stop gate would want to see confirmed."""
        name = self.state.progress.subgoals[-1].landmark
        doubted = name and self.state.layers.stop_gate and entity.may_be(name) and not entity.confirmed(name)
        return name if doubted else None

    def _news(self) -> Callable[[], Outcome | None]:
        """Says "interrupted" once an object that was not known fits the active subgoal."""
        state, name = self.state, self.state.progress.active.landmark

        def fitting() -> set[str]:
            return {id for id, entity in state.working.hypotheses.items() if name and entity.may_be(name)}

        known = fitting()
        return lambda: "interrupted" if fitting() - known else None
