"""Each kind of element, seen from one side."""

from collections.abc import Callable
from dataclasses import dataclass

from sightcheck.core.regions import Box
from sightcheck.data.bridges.canvas import Canvas, Spot, shaded
from sightcheck.data.bridges.scenery import ASPHALT, BLACK, HIGH, LOW, WHITE, landscape
from sightcheck.data.bridges.structure import Colour, Kind, Structure


@dataclass(frozen=True, slots=True)
class Look:
    paint: Callable[[Canvas, Structure], None]
    body: Box
    zone: Box  # where a defect may lie
    stencil: Spot
    ink: Colour


def _pier(canvas: Canvas, structure: Structure) -> None:
    concrete = structure.concrete
    landscape(canvas, 0.62)
    canvas.slab(LOW, LOW, HIGH, 0.08, shaded(structure.paint, 0.7), 6)
    canvas.slab(0.22, 0.2, 0.78, 0.97, concrete, 9)
    canvas.slab(0.78, 0.2, 0.83, 0.95, shaded(concrete, 0.65), 9)
    canvas.shape(
        [(0.1, 0.08), (0.92, 0.08), (0.92, 0.16), (0.83, 0.22), (0.2, 0.22), (0.1, 0.16)], concrete, 9
    )
    canvas.line([(0.22, 0.22), (0.83, 0.22)], shaded(concrete, 0.7), 0.008)


def _beam(canvas: Canvas, structure: Structure) -> None:
    paint = structure.paint
    landscape(canvas, 0.95)
    canvas.slab(LOW, LOW, HIGH, 0.12, shaded(structure.concrete, 0.8), 9)
    canvas.slab(LOW, 0.12, HIGH, 0.86, paint, 5)
    canvas.slab(LOW, 0.12, HIGH, 0.17, shaded(paint, 0.55), 4)
    canvas.slab(LOW, 0.84, HIGH, 0.89, shaded(paint, 1.3), 4)
    for x in (0.08, 0.92):
        canvas.slab(x - 0.01, 0.17, x + 0.01, 0.84, shaded(paint, 1.3), 4)
        canvas.slab(x + 0.01, 0.17, x + 0.025, 0.84, shaded(paint, 0.6), 4)
    for rivet in range(-4, 22):
        for y in (0.2, 0.81):
            _bolt(canvas, (rivet * 0.06, y), 0.009, paint)


def _bearing(canvas: Canvas, structure: Structure) -> None:
    paint, steel = structure.paint, (128, 134, 142)
    canvas.slab(LOW, LOW, HIGH, 0.72, shaded(structure.concrete, 0.3), 7)
    canvas.slab(LOW, LOW, HIGH, 0.1, paint, 5)
    canvas.slab(LOW, 0.1, HIGH, 0.14, shaded(paint, 1.3), 4)
    canvas.slab(LOW, 0.72, HIGH, HIGH, structure.concrete, 9)
    canvas.shape([(0.28, 0.2), (0.72, 0.2), (0.78, 0.66), (0.22, 0.66)], steel, 7)
    for top in (0.14, 0.65):
        canvas.slab(0.12, top, 0.88, top + 0.07, shaded(steel, 0.75), 6)
        for x in (0.16, 0.84):
            _bolt(canvas, (x, top + 0.035), 0.02, steel)
    _bolt(canvas, (0.5, 0.34), 0.065, steel)


def _deck(canvas: Canvas, structure: Structure) -> None:
    landscape(canvas, 0.16)
    for colour, spread in ((structure.concrete, 0.1), (ASPHALT, 0)):
        road = [(0.3 - spread / 2, 0.16), (0.7 + spread / 2, 0.16), (1.5 + spread * 3, HIGH)]
        canvas.shape([*road, (-0.5 - spread * 3, HIGH)], colour, 12)
    for near, far, colour in ((-0.36, 0.32, (225, 190, 60)), (1.36, 0.68, WHITE)):
        canvas.line([(far, 0.16), (near, HIGH)], colour, 0.009)
    for side in (-1, 1):
        feet = [(0.5 + side * (0.24 + 0.09 * post), 0.16 + 0.1 * post) for post in range(7)]
        tops = [(x, y - 0.05 - 0.025 * post) for post, (x, y) in enumerate(feet)]
        for post in (*zip(feet, tops, strict=True), tops):
            canvas.line(post, structure.paint, 0.009)


def _bolt(canvas: Canvas, centre: Spot, radius: float, colour: Colour) -> None:
    canvas.disc((centre[0] + radius / 5, centre[1] + radius / 3), radius, shaded(colour, 0.45))
    canvas.disc(centre, radius, shaded(colour, 1.3))


LOOKS: dict[Kind, Look] = {
    "pier": Look(_pier, Box(0.22, 0.08, 0.83, 0.97), Box(0.25, 0.43, 0.75, 0.94), (0.5, 0.32), BLACK),
    "bearing": Look(_bearing, Box(0.12, 0.14, 0.88, 0.72), Box(0.26, 0.22, 0.74, 0.66), (0.5, 0.83), BLACK),
    "beam": Look(_beam, Box(0, 0.12, 1, 0.89), Box(0.16, 0.42, 0.84, 0.8), (0.5, 0.31), WHITE),
    "deck": Look(_deck, Box(0, 0.16, 1, 1), Box(0.2, 0.5, 0.8, 0.94), (0.5, 0.38), WHITE),
}
