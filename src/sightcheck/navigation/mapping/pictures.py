"""Each floor's map as a small picture."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import Image

from sightcheck.navigation.mapping.floor import Floor
from sightcheck.navigation.mapping.grid import CELL

COLOURS = {
    "unseen": (0, 0, 0),  # drawn transparent
    "free": (236, 234, 228),
    "stairs": (233, 196, 128),
    "furniture": (160, 164, 172),
    "wall": (62, 66, 76),
    "bump": (206, 84, 72),
}


@dataclass(frozen=True, slots=True)
class FloorPicture:
    floor: int
    height: float
    origin: tuple[float, float]  # (x, z) of the top-left corner; columns run along +X and rows along +Z
    cell: float  # metres a pixel
    png: bytes


def picture_of(floor: Floor, number: int) -> FloorPicture:
    steps = floor.drop | (np.abs(floor.ground - floor.level) > floor.robot.climb / 2)
    kinds = np.zeros(floor.seen.shape, np.uint8)
    layers = floor.seen, steps | floor.flights, floor.blocked, floor.walls, floor.bumped & floor.blocked
    for kind, layer in enumerate(layers, 1):
        kinds[layer] = kind
    picture, file = Image.fromarray(kinds), io.BytesIO()
    picture.putpalette([part for colour in COLOURS.values() for part in colour])
    picture.save(file, "PNG", transparency=0, optimize=True)
    z, x = (round(float(side) * CELL, 3) for side in floor.corner)
    return FloorPicture(number, floor.level, (x, z), CELL, file.getvalue())
