"""The spatiotemporal graph. It grows with the episode, and what is retrieved from it does not."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from sightcheck.navigation.harness.bearings import apart
from sightcheck.navigation.harness.entities import Entity
from sightcheck.navigation.senses import Point

MERGE_DISTANCE = 0.75
BEST, WIDENED = 3, 5
RECENT_STEPS = 100
SALIENT_OBJECTS = 4


@dataclass(eq=False)
class Place:
    id: str
    position: Point
    floor: int
    last_step: int = 0
    navigable_to: list["Place"] = field(default_factory=list, repr=False)
    contains: list[Entity] = field(default_factory=list)


class Graph:
    def __init__(self) -> None:
        self.places: dict[str, Place] = {}
        self.here: Place | None = None
        self.before: Place | None = None
        self.observed_from: dict[Entity, dict[Place, int]] = {}  # with the latest step

    def visit(self, position: Point, floor: int, step: int, visible: Callable[[Point, Point], bool]) -> None:
        near = (
            place
            for place in [*filter(None, [self.here]), *self.places.values()]
            if place.floor == floor and math.dist(place.position, position) <= MERGE_DISTANCE
        )
        place = next((p for p in near if p is self.here or visible(position, p.position)), None)
        if place is None:
            place = Place(f"p{len(self.places)}", position, floor)
            self.places[place.id] = place
        if self.here and self.here is not place:
            self.before = self.here
            if place not in self.here.navigable_to:
                self.here.navigable_to.append(place)
                place.navigable_to.append(self.here)
        self.here, place.last_step = place, step

    def observe(self, entity: Entity, step: int) -> None:
        """An entity is contained in the nearest place that it was seen from."""
        assert self.here
        former = self.place_of(entity)
        if former and entity in former.contains:
            former.contains.remove(entity)
        self.observed_from.setdefault(entity, {})[self.here] = step
        nearest = min(
            self.observed_from[entity],
            key=lambda place: (place.floor != entity.floor, apart(place.position, entity.position)),
        )
        nearest.contains.append(entity)

    def place_of(self, entity: Entity) -> Place | None:
        return next((place for place in self.observed_from.get(entity, ()) if entity in place.contains), None)

    def retrieve(
        self, relevance: Callable[[Entity], float], failures: Callable[[Place], int], step: int
    ) -> list[Place]:
        scores = {
            place: max(map(relevance, place.contains), default=0.0)
            + 0.3 * math.exp((place.last_step - step) / RECENT_STEPS)
            + 0.3 * min(1.0, len(place.contains) / SALIENT_OBJECTS)
            - min(1.0, 0.5 * failures(place))
            for place in self.places.values()
        }
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:BEST]
        one_hop = dict.fromkeys(other for place in best for other in place.navigable_to if other not in best)
        return [*best, *sorted(one_hop, key=scores.__getitem__, reverse=True)][:WIDENED]
