"""The scene and the start of a user's own episode, with its goal where the scene's labels know it."""

import math
from pathlib import Path
from random import Random
from typing import Literal

import numpy as np

from sightcheck.core.errors import InputError
from sightcheck.navigation.episodes import Episode
from sightcheck.navigation.household import is_a, same_thing
from sightcheck.navigation.houses.plans import draw_house
from sightcheck.navigation.houses.searches import NEAREST_START, SUCCESS_DISTANCE
from sightcheck.navigation.houses.site import ROBOT
from sightcheck.navigation.planners.instructions import subgoals_of
from sightcheck.navigation.senses import Point, Pose, Task
from sightcheck.navigation.simulator.floorplan import Floorplan
from sightcheck.navigation.simulator.scene import Scene, load_scene
from sightcheck.navigation.simulator.views import view_points

HOUSES_TRIED, STARTS_TRIED = 40, 20
FARTHEST_SNAP = 1.0


def scene_for(task: Task, file: Path | None, up: Literal["y", "z"] | None, seed: int) -> Scene:
    """With no file, the seed's first house that holds what the task ends at."""
    if file is not None:
        return load_scene(file, up)
    if up:
        raise InputError("--up means nothing to a generated house. Give the file with --scene.")
    sought, labels = subgoals_of(task)[-1].landmark, set[str]()
    for number in range(1, HOUSES_TRIED + 1):
        name = f"navigate-{seed}-{number:03}"
        house = draw_house(Random(name), floors=1 + seed % 2)
        labels.update(here := {piece.label for piece in house.furniture})
        if not sought or any(same_thing(sought, label) for label in here):
            return house.scene(name)
    raise InputError(
        f"A generated house has no {sought!r}, only: {', '.join(sorted(labels))}. "
        "For other objects, give a scene of your own with --scene."
    )


def episode_in(scene: Scene, task: Task, start: Pose | None, seed: int) -> Episode:
    floorplan, goals = scene.floorplan(ROBOT), _goals(scene, task)
    start = _on_the_floor(start, floorplan) if start else _drawn_start(floorplan, goals, seed)
    shortest = floorplan.distance(start.position, goals) if goals else None
    sliding = task.kind == "instruction"  # as in Habitat, whose object search has none
    return Episode(
        scene.name, scene.name, start, task, ROBOT, goals, SUCCESS_DISTANCE, shortest, sliding=sliding
    )


def _goals(scene: Scene, task: Task) -> tuple[Point, ...]:
    """No label says where an instruction ends, or which sofa is the red one."""
    if task.kind == "instruction":
        return ()
    sought = subgoals_of(task)[-1].landmark or task.text
    things = [one for one in scene.things if is_a(one.label, sought)]
    return tuple(point for thing in things for point in view_points(scene, ROBOT, thing))


def _on_the_floor(start: Pose, floorplan: Floorplan) -> Pose:
    if not all(map(math.isfinite, (*start.position, start.heading))):
        raise InputError("The start holds something that is not a finite number.")
    points = floorplan.points
    nearest = points[np.linalg.norm(points - start.position, axis=1).argmin()]
    if math.dist(nearest, start.position) > FARTHEST_SNAP:
        place = ",".join(f"{value:.2f}" for value in nearest)
        raise InputError(f"The start is not on the floor (Y is up). The nearest place to stand is {place}.")
    return start


def _drawn_start(floorplan: Floorplan, goals: tuple[Point, ...], seed: int) -> Pose:
    rng = np.random.default_rng(seed)
    for _ in range(STARTS_TRIED):
        position = floorplan.sample(rng)
        if not goals or floorplan.distance(position, goals) >= NEAREST_START:
            break
    return Pose(position, float(rng.uniform(-math.pi, math.pi)))
