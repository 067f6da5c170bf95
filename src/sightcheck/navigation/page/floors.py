"""The agent's map as drawings in metres: X to the right, and Z downward."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sightcheck.core.errors import InputError
from sightcheck.core.pictures import data_url, opened_file
from sightcheck.navigation.senses import Point
from sightcheck.navigation.trace import FloorPicture, Trace

MARGIN, SMALLEST_SIDE = 0.6, 6.0
Rectangle = tuple[float, float, float, float]  # X and Z of the top left, width, depth


@dataclass(frozen=True)
class Floor:
    height: float
    view: Rectangle
    picture: str | None = None
    place: Rectangle | None = None  # of the picture


def floors_of(folder: Path, trace: Trace) -> list[Floor]:
    """Lowest first. An episode that has not ended has no map yet, so its path lies on a blank one."""
    walked = [step.position for step in trace.steps] + [turn.position for turn in trace.turns]
    walked = walked or [(0.0, 0.0, 0.0)]
    saved = sorted(trace.floors, key=lambda floor: floor.height)
    heights = [floor.height for floor in saved] or [walked[0][1]]
    paths: list[list[tuple[float, float]]] = [[] for _ in heights]
    for point in walked:
        paths[floor_of_feet(point, heights)].append((point[0], point[2]))
    if not saved:
        return [Floor(heights[0], _around(paths[0]))]
    return [_drawn(folder, floor, path) for floor, path in zip(saved, paths, strict=True)]


def floor_of_feet(point: Point, heights: list[float]) -> int:
    return min(range(len(heights)), key=lambda floor: abs(heights[floor] - point[1]))


def floor_under(point: Point, heights: list[float]) -> int:
    """The top of a wardrobe is nearer to the floor above than to its own."""
    return max((floor for floor, height in enumerate(heights) if height <= point[1] + 0.5), default=0)


def _drawn(folder: Path, floor: FloorPicture, path: list[tuple[float, float]]) -> Floor:
    try:
        with opened_file(folder / floor.picture) as file:
            image = file.convert("RGBA")  # what was never seen is transparent
    except InputError:  # the rest of the record is still worth reading
        return Floor(floor.height, _around(path or [floor.corner]))
    (x, z), cell = floor.corner, floor.cell
    left, top, right, bottom = image.getbbox() or (0, 0, 0, 0)
    seen = [(x + left * cell, z + top * cell), (x + right * cell, z + bottom * cell)]
    place = (x, z, image.width * cell, image.height * cell)
    return Floor(floor.height, _around([*seen, *path]), data_url(image, "PNG"), place)


def _around(points: list[tuple[float, float]]) -> Rectangle:
    low, high = np.min(points, axis=0), np.max(points, axis=0)
    size = np.maximum(high - low + 2 * MARGIN, SMALLEST_SIDE)
    x, z, width, depth = np.round([*(low + high - size) / 2, *size], 2).tolist()
    return x, z, width, depth
