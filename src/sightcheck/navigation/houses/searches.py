"""Episodes of object search."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import count
from random import Random

from sightcheck.navigation.episodes import Episode
from sightcheck.navigation.houses.site import ROBOT, Site
from sightcheck.navigation.senses import Point, Pose, Task
from sightcheck.navigation.simulator.scene import Scene
from sightcheck.navigation.simulator.views import view_points

NEAREST_START = 2.0  # by foot, from any view point
SUCCESS_DISTANCE = 0.1


def searches(site: Site, rng: Random) -> Iterator[Episode]:
    return searches_in(site.scene, site.file, site.any_pose, rng)


def searches_in(
    scene: Scene, file: str, any_pose: Callable[[Random], Pose], rng: Random
) -> Iterator[Episode]:
    """Endless. The scene's classes take turns."""

    @cache
    def goals_of(label: str) -> tuple[Point, ...]:
        things = scene.find(label)
        return tuple(dict.fromkeys(p for thing in things for p in view_points(scene, ROBOT, thing)))

    labels, numbers = sorted({thing.label for thing in scene.things}), count()
    floorplan = scene.floorplan(ROBOT)
    while True:
        for label in rng.sample(labels, len(labels)):
            start, goals = any_pose(rng), goals_of(label)
            if goals and (shortest := floorplan.distance(start.position, goals)) >= NEAREST_START:
                yield Episode(
                    id=f"{scene.name}/{next(numbers)}",
                    scene=file,
                    start=start,
                    task=Task("object", label),
                    robot=ROBOT,
                    goals=goals,
                    success_distance=SUCCESS_DISTANCE,
                    shortest=round(shortest, 3),
                    sliding=False,  # as in Habitat's object search
                )
