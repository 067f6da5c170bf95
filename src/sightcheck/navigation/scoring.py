"""One episode's measures, by Habitat's and VLN-CE's definitions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal

import numpy as np
from scipy.spatial import KDTree

from sightcheck.navigation.driving import Walk
from sightcheck.navigation.episodes import Episode
from sightcheck.navigation.senses import Point
from sightcheck.navigation.simulator.floorplan import Floorplan

DTW_METRES = 3.0
SNAPPED = 0.2  # how far across the floor a simulator may move a start; less than a step


@dataclass(frozen=True)
class Distances:
    """From the nearest goal, in metres. `cut off` is a route that ends where no walk leads to a goal."""

    shortest: float
    last: float
    least: float | None  # None when no position of the route has a way to a goal
    along: Literal["floor", "straight", "cut off"]


def score_walk(episode: Episode, walk: Walk, floorplan: Floorplan) -> dict[str, float]:
    route = [pose.position for pose in walk.poses]
    return episode_scores(episode, route, walk.stopped, measure_distances(episode, route, floorplan))


def lacks_start(episode: Episode, route: Sequence[Point]) -> bool:
    return math.dist(episode.start.position[::2], route[0][::2]) > SNAPPED


def _from_the_start(episode: Episode, route: Sequence[Point]) -> list[Point]:
    """Without repeats, and from the start, or a route that left out its first metres would be short."""
    start = [episode.start.position] * lacks_start(episode, route)
    return [position for position, _ in groupby([*start, *route])]


def measure_distances(episode: Episode, route: Sequence[Point], floorplan: Floorplan | None) -> Distances:
    """Without a floorplan they are straight lines, but the shortest walk is the episode's own."""
    positions = _from_the_start(episode, route)
    straight = np.asarray(KDTree(episode.goals).query(positions)[0])
    stated = float(straight[0]) if episode.shortest is None else episode.shortest
    if floorplan is None:
        return Distances(stated, float(straight[-1]), float(straight.min()), "straight")
    walks = floorplan.distances(np.asarray(positions), episode.goals)
    shortest = float(walks[0]) if math.isfinite(walks[0]) else stated
    least = float(walks.min()) if math.isfinite(walks.min()) else None
    if math.isfinite(walks[-1]):
        return Distances(shortest, float(walks[-1]), least, "floor")
    return Distances(shortest, float(straight[-1]), least, "cut off")


def episode_scores(
    episode: Episode, route: Sequence[Point], stopped: bool, distances: Distances
) -> dict[str, float]:
    """nDTW and SDTW are there only for an episode with reference locations."""
    positions, near = _from_the_start(episode, route), episode.success_distance
    success = float(stopped and distances.along != "cut off" and distances.last < near)
    walked = sum(math.dist(*pair) for pair in pairwise(positions))
    scores = {
        "success": success,
        "spl": success * (distances.shortest / walked if walked > distances.shortest else 1.0),
        "oracle_success": float(distances.least is not None and distances.least < near),
        "navigation_error": distances.last,
    }
    if episode.locations:
        ndtw = math.exp(-warping_distance(positions, episode.locations) / DTW_METRES / len(episode.locations))
        scores |= {"ndtw": ndtw, "sdtw": success * ndtw}
    return scores


def warping_distance(first: Sequence[Point], second: Sequence[Point]) -> float:
    """Exact dynamic time warping, a row at a time. VLN-CE's default is an approximation."""
    others = np.asarray(second)
    row = np.append(0.0, np.full(len(others), math.inf))
    for point in first:
        costs = np.linalg.norm(others - point, axis=1)
        totals = costs.cumsum()
        # The best way into a cell enters its row at some earlier column, and then runs along it.
        entered = np.minimum(row[:-1], row[1:]) + costs
        row = np.append(math.inf, totals + np.minimum.accumulate(entered - totals))
    return max(float(row[-1]), 0.0)
