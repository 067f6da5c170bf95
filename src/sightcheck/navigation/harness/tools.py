"""Seven of the eight tools; request_stop is the stop gate. Each runs only once its proposal has passed."""

import math
from functools import partial
from itertools import count

import numpy as np

from sightcheck.core.regions import Box
from sightcheck.navigation.executors.protocol import Executor
from sightcheck.navigation.harness.bearings import apart
from sightcheck.navigation.harness.checks import FRESH_STEPS
from sightcheck.navigation.harness.entities import Entity
from sightcheck.navigation.harness.goals import Spot
from sightcheck.navigation.harness.going import NEAR, approach, explore, in_doubt, news_of, size_up, to_walk
from sightcheck.navigation.harness.state import Acting, State
from sightcheck.navigation.harness.walking import (
    STAND_OFF,
    examine,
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

PATCH = 5  # pixels across, for query_depth
MOST_SPOTS, MOST_LABELS = 2, 8


class Tools:
    def __init__(self, state: State, executor: Executor) -> None:
        self.state, self.executor, self._spots = state, executor, count()

    def run(self, proposal: Proposal) -> Acting[Result]:
        target, query = self.state.find(proposal.target), (proposal.query or "").strip()
        entity = target if isinstance(target, Entity) else None
        self.state.watched = entity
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
        name = in_doubt(state, entity)
        if name and entity.scored and to_walk(state, entity) <= NEAR:
            yield from size_up(state, self.executor, entity)
        elif name and to_walk(state, entity) <= NEAR:
            entity.circled = True
            if side := other_side(state, entity, name):
                yield from walk(state, self.executor, side, 0.2, lambda: None)
        elif entity.vetoes:
            if side := furthest_side(state, entity):
                yield from walk(state, self.executor, side, 0.2, lambda: None)
        elif entity.doubtful and not entity.may_be(state.progress.active.landmark or ""):
            yield from examine(state, self.executor, entity, news_of(state))
        if (yield from look_at(state, entity)):
            return "done", ""
        if state.is_too_near(entity) and state.step - entity.last_step <= FRESH_STEPS:
            return "done", f"{entity.id} is too near to be seen whole."
        return "not_found", f"{entity.id} is not seen."

    def observe_panorama(self) -> Acting[Result]:
        state, began = self.state, self.state.step
        yield from sweep(state, news_of(state))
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
        if entity and not (yield from look_at(state, entity)):
            return "not_found", f"{entity.id} is not seen."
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
        if entity is None and not found:
            return "not_found", f"No {name} is in view."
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
            outcome = yield from approach(state, self.executor, target)
        elif target is None:
            outcome = yield from explore(state, self.executor, id)
        else:
            goal = state.map.stand_near(np.array([target.position]), STAND_OFF) or target.position
            outcome = yield from walk(state, self.executor, goal, state.robot.step, news_of(state))
        if state.pose.position != start:
            state.last_walk_from = start
        return outcome, ""

    def backtrack(self, id: str | None) -> Acting[Result]:
        state, target, start = self.state, self.state.find(id), self.state.pose.position
        goal: Point | None = target.position if target else state.last_walk_from
        news, began = news_of(state), state.step
        if isinstance(target, Entity):
            seen_from = [point for viewpoints in target.aliases.values() for point in viewpoints]
            goal = min(seen_from, key=partial(math.dist, target.position))

        def ended() -> Outcome | None:
            if isinstance(target, Entity):
                return "arrived" if target.last_step > began else None
            return news()

        assert goal
        outcome = yield from walk(state, self.executor, goal, state.robot.step, ended)
        state.last_walk_from = start
        if isinstance(target, Entity) and outcome == "arrived" and target.last_view != state.view:
            return (yield from self.observe(target))
        return outcome, ""
