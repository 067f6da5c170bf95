"""Time the executor's replans against fast marching over the whole map. See docs/performance.md."""

import argparse
import json
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from random import Random
from unittest.mock import patch

import numpy as np
from harness.sides import Record, ratios
from harness.workload import positive

from sightcheck.navigation.agent import Agent
from sightcheck.navigation.driving import drive
from sightcheck.navigation.executors.route import Route
from sightcheck.navigation.houses.folder import series
from sightcheck.navigation.houses.routes import routes
from sightcheck.navigation.houses.searches import searches
from sightcheck.navigation.houses.site import Site
from sightcheck.navigation.mapping.grid import CELL, Cell
from sightcheck.navigation.mapping.marching import Field, march
from sightcheck.navigation.simulator.labels import Noise
from sightcheck.navigation.simulator.simulator import Simulator

PASSES = 3


@dataclass(frozen=True, slots=True)
class Replan:
    route: Route  # the same for all replans toward one target
    speed: np.ndarray
    corner: np.ndarray
    start: Cell
    target: Cell


def recorded(houses: int, episodes_each: int) -> list[Replan]:
    """The default agent's replans, less those in which no speed had changed: any planner can skip them."""
    replans: list[Replan] = []
    update = Route.update

    def noting(route: Route, speed: np.ndarray, corner: np.ndarray, start: Cell, target: Cell) -> bool:
        if not (replans and replans[-1].route is route and np.array_equal(replans[-1].speed, speed)):
            replans.append(Replan(route, speed, corner, start, target))
        return update(route, speed, corner, start, target)

    with patch.object(Route, "update", noting):
        for name, house in series("speed", houses, seed=0):
            site = Site(house, name)
            for kind in (searches, routes):
                for episode in islice(kind(site, Random(name)), episodes_each):
                    simulator = Simulator(site.scene, episode.robot, Noise(), sliding=episode.sliding)
                    drive(Agent(episode.task, episode.robot), simulator, episode.start)
    return replans


def whole_map(replans: list[Replan]) -> list[np.ndarray]:
    return [
        Field(march(each.speed, each.target), (0, 0)).descend(each.start) + each.corner for each in replans
    ]


def ours(replans: list[Replan], reuse: bool = True) -> list[np.ndarray]:
    ways, last = [], None
    for each in replans:
        if each.route is not last or not reuse:
            route, last = Route(each.route.target), each.route
        route.update(each.speed, each.corner, each.start, each.target)
        ways.append(route.way)
    return ways


def length(way: np.ndarray, replan: Replan) -> float:
    """From the robot's cell, which may lie beside a way that was kept."""
    cells = np.vstack([replan.corner + replan.start, way])
    return float(np.linalg.norm(np.diff(cells, axis=0), axis=1).sum() * CELL) if len(way) else math.inf


def timed(
    side: Callable[[list[Replan]], list[np.ndarray]], replans: list[Replan]
) -> tuple[Record, np.ndarray]:
    """The quickest pass's costs, and each way's length."""
    wall = cpu = math.inf
    for _ in range(PASSES):
        began = time.perf_counter(), time.process_time()
        ways = side(replans)
        wall, cpu = min(wall, time.perf_counter() - began[0]), min(cpu, time.process_time() - began[1])
    lengths = np.array([length(way, replan) for way, replan in zip(ways, replans, strict=True)])
    found = np.isfinite(lengths)
    return {
        "seconds": round(wall, 4),
        "cpu_seconds": round(cpu, 4),
        "cpu_ms_a_replan": round(1000 * cpu / len(replans), 3),
        "ways_found": int(found.sum()),
        "mean_metres": round(float(lengths[found].mean()), 3),
    }, lengths


def compare(houses: int, episodes_each: int) -> Record:
    replans = recorded(houses, episodes_each)
    (peer, theirs), (own, lengths) = timed(whole_map, replans), timed(ours, replans)
    windows, _ = timed(lambda replans: ours(replans, reuse=False), replans)
    both = np.isfinite(theirs) & np.isfinite(lengths)
    return {
        "replans": len(replans),
        "mean_cells": round(np.mean([each.speed.size for each in replans])),
        "whole_map": peer,
        "sightcheck": own,
        "windows_alone": windows | ratios(peer, windows),
        "length_ratio": round(float(lengths[both].sum() / theirs[both].sum()), 4),
        "ways_over_half_a_metre_longer": int((lengths[both] > theirs[both] + 0.5).sum()),
    } | ratios(peer, own)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--houses", type=positive, default=4)
    parser.add_argument("--episodes", type=positive, default=2, help="of each kind in each house")
    options = parser.parse_args()
    print(json.dumps(compare(options.houses, options.episodes)))
