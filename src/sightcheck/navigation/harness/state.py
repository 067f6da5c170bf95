"""All that the harness knows, and how each observation adds to it."""

import math
from collections.abc import Generator
from dataclasses import replace
from typing import TypeVar

import numpy as np

from sightcheck.core.errors import InputError
from sightcheck.navigation.harness.bearings import ahead, apart, degrees_left
from sightcheck.navigation.harness.entities import Entity, Sighting, same_object, thinned
from sightcheck.navigation.harness.goals import Frontiers, Spot
from sightcheck.navigation.harness.graph import Graph, Place
from sightcheck.navigation.harness.layers import Layers
from sightcheck.navigation.harness.memory import ProgressMemory, ReflectionMemory, WorkingMemory
from sightcheck.navigation.harness.rooms import TALL, Rooms
from sightcheck.navigation.harness.trail import Trail
from sightcheck.navigation.household import COMMON, names_for, same_thing
from sightcheck.navigation.mapping.frontiers import Frontier
from sightcheck.navigation.mapping.map import Map
from sightcheck.navigation.mapping.points import focal_length, points_of
from sightcheck.navigation.perception import Detector
from sightcheck.navigation.planners.protocol import Subgoal
from sightcheck.navigation.senses import (
    Action,
    Command,
    Detection,
    Observation,
    Point,
    Pose,
    Robot,
    Task,
    heading_to,
)

T = TypeVar("T")
Acting = Generator[Command, Observation, T]

WORKING_STEPS = 40  # how long a hypothesis lives unseen
DETECTOR_METRES, DETECTOR_DEGREES = 1.0, 55  # a frame this near to a detected one is not worth its cost
WATCH_METRES, WATCH_WITHIN = 0.45, 3.5  # between frames of the object walked to, once it is this near
WORTH_A_LOOK = 1.0  # square metres of unmapped floor
NO_PERCEPTION = "The observation has no detections, and the agent no detector. Give one of the two."


class State:
    def __init__(
        self,
        task: Task,
        robot: Robot,
        subgoals: list[Subgoal],
        first: Observation,
        layers: Layers,
        detector: Detector | None,
    ) -> None:
        self.task, self.robot, self.layers, self.detector = task, robot, layers, detector
        self.map = Map(robot)
        self.frontiers, self.rooms = Frontiers(self.map), Rooms(robot, first.pose.position)
        self.working, self.reflection = WorkingMemory(), ReflectionMemory()
        self.progress = ProgressMemory(subgoals, first.pose)
        self.graph = Graph() if layers.graph else None
        self.spots: dict[str, Spot] = {}
        self.query: str | None = None  # what retrieve_memory last asked for
        self.observation, self.step, self.views = first, 0, 0
        self.detections: list[Detection] = []  # of the current view
        self.last_walk_from: Point | None = None
        self.level = first.pose.position[1]  # the height of the floor last stood on
        self.trail = Trail(first.pose, self.rooms)
        self.entities: dict[str, Entity] = {} if self.graph else self.working.hypotheses
        self._named, self._entry_of_subgoal = 0, self.trail.entry
        self._detected: list[Pose] = []
        landmarks = list(dict.fromkeys(s.landmark for s in subgoals if s.landmark))
        common = [c for c in COMMON if not any(same_thing(c, name) for name in landmarks)]
        # What the detector is asked for, and the label that each phrase stands for.
        self.phrases = {phrase: name for name in landmarks for phrase in names_for(name)}
        self.phrases |= {name: name for name in landmarks + common}
        self.watched: Entity | None = None  # the object that is being walked to
        self.last_guess: Entity | None = None  # the one that the last steps are kept for

    @property
    def pose(self) -> Pose:
        return self.observation.pose

    @property
    def view(self) -> str:
        return f"v{self.views}"

    @property
    def climbed(self) -> int:
        return 0 if self.map.on_stairs else self.map.floor - self.progress.floor

    @property
    def room(self) -> int | None:
        return self.rooms.of(self.pose.position, self.map.floor)

    @property
    def in_new_room(self) -> bool:
        began = self.rooms.of(self.progress.began_at, self.map.floor_of(self.progress.began_at))
        return self.trail.entry is not self._entry_of_subgoal and began != self.room

    def room_of(self, entity: Entity) -> int | None:
        seen_from = min(entity.viewpoints(entity.label), key=lambda point: apart(point, entity.position))
        edge = entity.nearest(seen_from)
        return self.rooms.of(entity.position, entity.floor) or self.rooms.of(
            ahead(edge, heading_to(edge, seen_from), 0.2), entity.floor
        )

    def is_shadow(self, frontier: Frontier) -> bool:
        behind = ahead(frontier.point, frontier.facing, 0.3)
        tall = (
            e for e in self.entities.values() if e.floor == frontier.floor and apart(e.position, behind) < 1.5
        )
        if frontier.size < 1.2 and any(
            e.height > TALL[0] and apart(e.nearest(behind), behind) < 0.5 for e in tall
        ):
            return not frontier.stairs
        beyond = (ahead(frontier.point, frontier.facing + turn, 0.5) for turn in (-0.6, 0.0, 0.6))
        return not frontier.stairs and all(
            self.rooms.is_overlooked(point, frontier.floor) for point in beyond
        )

    def end_subgoal(self, *, completed: bool) -> None:
        progress, here = self.progress, self.pose.position
        entered = progress.active.doorway or progress.active.floors
        start = self.trail.entry if entered else Pose(progress.origin, progress.course)
        if not entered and progress.subgoals[progress.active.id + 1].bearing and progress.walked > 1:
            start = self.trail.course_to(here)
        elif not entered and progress.walked > 2:  # what lies behind has been passed
            start = Pose(here, heading_to(progress.began_at, here))
        progress.advance(start, here, self.map.floor, completed)
        self._entry_of_subgoal, self.query = self.trail.entry, None

    def find(self, id: str | None) -> Entity | Spot | Place | None:
        places = self.graph.places if self.graph else {}
        return self.entities.get(id or "") or self.spots.get(id or "") or places.get(id or "")

    def position_of(self, id: str | None) -> Point | None:
        if frontier := self.frontiers.current.get(id or ""):
            return frontier.point
        return found.position if (found := self.find(id)) else None

    def barred(self, id: str, position: Point) -> bool:
        return self.reflection.bar(id, position, self.step) is not None

    def worth_a_look(self, heading: float) -> bool:
        return self.map.unseen(heading) >= WORTH_A_LOOK

    def forget(self, keep: str | None) -> None:
        """Before each tool. With no memory, only what that tool sees will be known after it."""
        self.working.forget(self.step - (WORKING_STEPS if self.layers.memory else 0), keep)
        if self.graph is None:
            self.entities = self.working.hypotheses

    def act(self, action: Action | None, *, closely: bool = False, colour: bool = False) -> Acting[None]:
        """Take one action and see what follows. `closely` runs the detector whatever it costs."""
        observation = yield Command(action, depth=True, colour=colour)
        self.step += action is not None
        self._move(observation)
        if observation.detections is None and self.detector is None:
            raise InputError(NO_PERCEPTION)
        if self.detector is None:
            self.perceive(list(observation.detections or ()))
        elif closely or self._is_worth_detecting():
            yield from self.colour()
            assert self.observation.colour is not None
            self._detected.append(self.pose)
            found = self.detector.detect(self.observation.colour, list(self.phrases))
            self.perceive([replace(one, label=self.phrases.get(one.label, one.label)) for one in found])

    def colour(self, *, needed: bool = True) -> Acting[None]:
        """Add colour to the current view."""
        if self.observation.colour is None:
            coloured = yield Command(None, colour=True)
            if coloured.colour is None and needed:
                raise InputError("The observation has no colour frame, which the last command asked for.")
            self.observation = replace(self.observation, colour=coloured.colour)

    def perceive(self, detections: list[Detection]) -> list[Entity]:
        found: list[Entity] = []
        self.detections = detections
        for detection in detections:
            points = points_of(self.observation, detection, self.robot)
            if len(points) < 3:
                continue
            points = thinned(points)
            x, y, z = points[points[:, 1].argmin()].tolist()
            sighting = Sighting(detection, points, self.map.floor_of((x, y, z)))
            entity = same_object(sighting, [other for other in self.entities.values() if other not in found])
            if entity is None:
                entity = Entity(f"e{self._named}", sighting.floor, scored=self.detector is not None)
                self._named += 1
            entity.add(sighting, self.pose.position, self.view, self.step)
            self.entities[entity.id] = self.working.hypotheses[entity.id] = entity
            if self.graph:
                self.graph.observe(entity, self.step)
            found.append(entity)
            for other in self.entities.values():
                if other is not entity and other.scored:
                    other.overlay(sighting, self.pose.position)
        return found

    def is_too_near(self, entity: Entity) -> bool:
        """Whether the frame would cut its top or its foot off. A detector then misses it, or misnames it."""
        assert self.observation.depth is not None
        rows, columns = self.observation.depth.shape
        here = self.pose.position
        furthest = np.abs(entity.points[:, 1] - here[1] - self.robot.camera_height).max()
        return bool(
            furthest > apart(entity.nearest(here), here) * rows / 2 / focal_length(columns, self.robot)
        )

    def _is_worth_detecting(self) -> bool:
        here, heading, metres = self.pose.position, self.pose.heading, DETECTOR_METRES
        if entity := self.watched:
            in_view = (
                abs(degrees_left(heading, heading_to(here, entity.position))) < self.robot.view_degrees / 2
            )
            if in_view and apart(entity.nearest(here), here) < WATCH_WITHIN:
                metres = WATCH_METRES
        return not any(
            math.dist(pose.position, here) < metres
            and abs(degrees_left(pose.heading, heading)) < DETECTOR_DEGREES
            for pose in self._detected
        )

    def _move(self, observation: Observation) -> None:
        if observation.depth is None:
            raise InputError("The observation has no depth frame, which the last command asked for.")
        start, end = self.pose.position, observation.pose.position
        self.observation, self.views, self.detections = observation, self.views + 1, []
        self.map.update(observation)
        floor, level = self.map.floor, not self.map.on_stairs
        if level:
            self.level = end[1]
            self.rooms.see(observation, floor)
        if self.graph:
            self.graph.visit(end, floor, self.step, self.map.visible)
        if apart(start, end) < 0.01:
            return
        self.progress.walked += math.dist(start, end)
        self.trail.add(start, end, level=level, setting_out=self.progress.walked < 1)
