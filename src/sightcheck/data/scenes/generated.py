"""Drawn scenes, whose contents are known exactly."""

import math
from random import Random

from PIL import Image

from sightcheck.core.regions import Box
from sightcheck.data.annotations import Polygon, Thing
from sightcheck.data.scenes.canvas import Canvas, mask_of
from sightcheck.data.scenes.colours import PAINTS, shade_of
from sightcheck.data.scenes.places import grown
from sightcheck.data.scenes.scene import Labelling, Scene

SIZE = 256
SMALLEST, LARGEST, GAP, BORDER = 0.14, 0.30, 0.04, 0.02
LARGEST_LOOKALIKE, LIKENESS = 0.26, 0.6


def _around(corners: int, radii: tuple[float, ...] = (1.0,)) -> tuple[tuple[float, float], ...]:
    """A polygon about a centre, stretched to fill the unit square."""
    turns = [(2 * math.pi * corner / corners, radii[corner % len(radii)]) for corner in range(corners)]
    xs = [radius * math.sin(angle) for angle, radius in turns]
    ys = [-radius * math.cos(angle) for angle, radius in turns]
    return tuple(
        ((x - min(xs)) / (max(xs) - min(xs)), (y - min(ys)) / (max(ys) - min(ys)))
        for x, y in zip(xs, ys, strict=True)
    )


_CROSS = ((1, 0), (2, 0), (2, 1), (3, 1), (3, 2), (2, 2), (2, 3), (1, 3), (1, 2), (0, 2), (0, 1), (1, 1))
SHAPES: dict[str, tuple[tuple[float, float], ...]] = {
    "circle": _around(48),
    "square": ((0, 0), (1, 0), (1, 1), (0, 1)),
    "triangle": _around(3),
    "star": _around(10, (1.0, 0.45)),
    "cross": tuple((x / 3, y / 3) for x, y in _CROSS),
}
LABELLING = Labelling(complete=tuple(SHAPES), exhaustive=True, patch_resembles="square")


def draw_scene(rng: Random) -> Canvas:
    return _paint(scatter(rng, rng.choice((2, 3, 3, 4, 4, 5))), rng)


def draw_lookalikes(rng: Random) -> Canvas:
    """Things that share a shape, a colour or both. Chance alone seldom gives three of a kind to count."""
    first, *others = scatter(rng, rng.randint(3, 7), largest=LARGEST_LOOKALIKE)
    things = [first]
    for thing in others:
        name = first.name if rng.random() < LIKENESS else thing.name
        colour = first.colour if rng.random() < LIKENESS else thing.colour
        things.append(shape(name, str(colour), thing.box.x0, thing.box.y0, thing.box.x1 - thing.box.x0))
    return _paint(things, rng)


def _paint(things: list[Thing], rng: Random) -> Canvas:
    image = Image.new("RGB", (SIZE, SIZE), draw_background(rng))
    for thing in things:
        image.paste(shade_of(str(thing.colour), rng), mask=mask_of(thing, image.size))
    return Canvas(image, Scene(tuple(things), LABELLING))


def scatter(rng: Random, wanted: int, smallest: float = SMALLEST, largest: float = LARGEST) -> list[Thing]:
    """Shapes that do not touch. Fewer than wanted, when no room is found."""
    things: list[Thing] = []
    for _ in range(200):
        side = rng.uniform(smallest, largest)
        x, y = (rng.uniform(BORDER, 1 - BORDER - side) for _ in "xy")
        if any(grown(Box(x, y, x + side, y + side), GAP).overlap(thing.box) for thing in things):
            continue
        things.append(shape(rng.choice(list(SHAPES)), rng.choice(list(PAINTS)), x, y, side))
        if len(things) == wanted:
            break
    return things


def shape(name: str, colour: str, x: float, y: float, side: float) -> Thing:
    outline = Polygon.of((x + u * side, y + v * side) for u, v in SHAPES[name])
    return Thing(name, Box(x, y, x + side, y + side), (outline,), colour=colour)


def draw_background(rng: Random) -> tuple[int, ...]:
    grey = rng.randint(205, 243) if rng.random() < 0.75 else rng.randint(15, 50)
    return tuple(grey + rng.randint(-12, 12) for _ in "rgb")
