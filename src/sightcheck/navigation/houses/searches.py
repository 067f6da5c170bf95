"""Episodes of object search."""

from collections.abc import Iterator
from functools import cache
from itertools import count
from random import Random

from sightcheck.navigation.episodes import Episode
from sightcheck.navigation.houses.site import ROBOT, Site
from sightcheck.navigation.senses import Point, Task
from sightcheck.navigation.simulator.views import view_points

NEAREST_START = 2.0  # by foot, from any view point
SUCCESS_DISTANCE = 0.1


def searches(site: Site, rng: Random) -> Iterator[Episode]:
    """Endless. The classes in the house take turns."""

    @cache
    def goals_of(label: str) -> tuple[Point, ...]:
        things = site.scene.find(label)
        return tuple(dict.fromkeys(p for thing in things for p in view_points(site.scene, ROBOT, thing)))

    labels, numbers = sorted({piece.label for piece in site.house.furniture}), count()
    while True:
        for label in rng.sample(labels, len(labels)):
            start, goals = site.any_pose(rng), goals_of(label)
            if goals and (shortest := site.floorplan.distance(start.position, goals)) >= NEAREST_START:
                yield Episode(
                    id=f"{site.name}/{next(numbers)}",
                    scene=site.file,
                    start=start,
                    task=Task("object", label),
                    robot=ROBOT,
                    goals=goals,
                    success_distance=SUCCESS_DISTANCE,
                    shortest=round(shortest, 3),
                    sliding=False,  # as in Habitat's object search
                )
