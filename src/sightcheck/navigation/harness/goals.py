"""Goals that are no objects: frontiers, and spots that were measured."""

import math
from dataclasses import dataclass

from sightcheck.navigation.mapping.frontiers import Frontier
from sightcheck.navigation.mapping.map import Map
from sightcheck.navigation.senses import Point

SAME_FRONTIER = 0.75
SPENT = 0.5  # a frontier this near to one that was looked at will show no more


@dataclass(frozen=True, slots=True)
class Spot:
    id: str
    position: Point
    view: str
    step: int


class Frontiers:
    """The map's frontiers, each under an id that lasts while it does."""

    def __init__(self, map: Map) -> None:
        self.map = map
        self.current: dict[str, Frontier] = {}
        self.spent: list[Point] = []
        self._named = 0

    def refresh(self) -> None:
        former, self.current = self.current, {}
        for frontier in self.map.frontiers():
            if any(math.dist(frontier.point, point) < SPENT for point in self.spent):
                continue
            name = next(
                (id for id in former if math.dist(former[id].point, frontier.point) < SAME_FRONTIER), None
            )
            if name is None:
                name, self._named = f"f{self._named}", self._named + 1
            former.pop(name, None)
            self.current[name] = frontier
