"""A body's moves over walkable cells."""

import math

import numpy as np

from sightcheck.navigation.senses import Point
from sightcheck.navigation.simulator.survey import AROUND, CELL, Ground

WAYS = {(x, z): way for way, (x, z) in enumerate(AROUND.tolist())}
INSIDE = CELL / 2 - 1e-4  # so that a point on a cell's rim still belongs to it


def trace(ground: Ground, cell: int, start: Point, end: Point) -> tuple[list[int], float]:
    """The cells under a straight walk, and the share of it that is done before something is in the way."""
    centre_x, _, centre_z = ground.points[cell].tolist()
    x, z = start[0] - centre_x, start[2] - centre_z
    count = max(1, math.ceil(math.hypot(end[0] - start[0], end[2] - start[2]) / (CELL / 2)))
    along_x, along_z, cells = (end[0] - start[0]) / count, (end[2] - start[2]) / count, [cell]
    for done in range(count):
        x, z = x + along_x, z + along_z
        over_x, over_z = round(x / CELL), round(z / CELL)
        if over_x or over_z:
            cell = ground.links.item(cell, WAYS[over_x, over_z])
            if cell < 0:
                return cells, done / count
            cells.append(cell)
            x, z = x - over_x * CELL, z - over_z * CELL
    return cells, 1.0


def slide(ground: Ground, cell: int, start: Point, end: Point) -> Point:
    """As Detour does for Habitat: the place nearest the end, within the circle that the step spans."""
    target, middle = np.array(end[::2]), (np.array(start[::2]) + end[::2]) / 2
    reach, seen, fresh = math.dist(start[::2], end[::2]) / 2 + CELL / 2, {cell}, [cell]
    while fresh:
        beside = np.array(sorted(set(ground.links[fresh].ravel().tolist()) - seen - {-1}), int)
        fresh = beside[np.linalg.norm(ground.points[beside, ::2] - middle, axis=1) <= reach].tolist()
        seen.update(fresh)
    places = ground.points[sorted(seen)]
    places[:, ::2] = np.clip(target, places[:, ::2] - INSIDE, places[:, ::2] + INSIDE)
    x, y, z = places[np.linalg.norm(places[:, ::2] - target, axis=1).argmin()].tolist()
    return x, y, z


def straighten(ground: Ground, cells: list[int], points: list[Point], tolerance: float) -> list[Point]:
    """Drop the corners that a straight walk can skip while its height stays within the tolerance."""

    def direct(first: int, last: int) -> bool:
        under, done = trace(ground, cells[first], points[first], points[last])
        if done < 1 or under[-1] != cells[last]:
            return False
        y = ground.points[under, 1]
        return bool(np.abs(y - np.linspace(y[0], y[-1], len(y))).max() <= tolerance)

    kept = [0]
    while kept[-1] < len(cells) - 1:
        low, high = kept[-1] + 1, len(cells) - 1
        probe = high
        while low < high:
            low, high = (probe, high) if direct(kept[-1], probe) else (low, probe - 1)
            probe = (low + high + 1) // 2
        kept.append(low)
    return [points[index] for index in kept]
