"""The photos that an inspector takes of a structure, and what each one shows."""

from dataclasses import dataclass
from random import Random

from PIL import Image

from sightcheck.core.regions import Box
from sightcheck.data.bridges.canvas import Canvas, shaded
from sightcheck.data.bridges.defects import extent, paint_defect
from sightcheck.data.bridges.elements import LOOKS
from sightcheck.data.bridges.scenery import BLACK, SURROUNDINGS, WHITE, overview
from sightcheck.data.bridges.structure import Defect, Element, Structure

VIEWS = 48
SLATED = 0.65  # the share of close-ups in which the inspector holds a slate
LETTERS = 0.115  # the height of a mark, as a share of the picture's width
WHOLE = Box(0, 0, 1, 1)


@dataclass(frozen=True, slots=True)
class View:
    seed: float
    element: Element | None = None
    defect: Defect | None = None
    close: bool = False
    marked: bool = False  # the element's name can be read in it
    surroundings: str | None = None  # with no element either, it is an overview


@dataclass(frozen=True, slots=True)
class Parts:
    """Where they lie in a photo."""

    body: Box | None = None
    defect: Box | None = None
    mark: Box | None = None


def plan_views(structure: Structure, rng: Random) -> list[View]:
    """Both sides of each element, a close-up of each defect and of some sound sides, and the site."""
    sides = [(element, defect) for element in structure.elements for defect in element.sides]
    views = [
        View(rng.random()) for _ in range(7 - structure.spans)
    ]  # a long bridge needs its views elsewhere
    views += [View(rng.random(), surroundings=name) for name in SURROUNDINGS]
    views += [View(rng.random(), *side, marked=True) for side in sides]
    rng.shuffle(sides)
    sides.sort(key=lambda side: side[1] is None)
    views += [
        View(rng.random(), *side, close=True, marked=rng.random() < SLATED)
        for side in sides[: VIEWS - len(views)]
    ]
    rng.shuffle(views)  # so that a photo's place among the others says nothing
    return views


def take_photo(structure: Structure, view: View) -> tuple[Image.Image, Parts]:
    rng = Random(view.seed)
    if view.element is None:
        canvas = Canvas(_window(WHOLE, rng.uniform(0.95, 1.1), rng), rng)
        if view.surroundings:
            SURROUNDINGS[view.surroundings](canvas)
        else:
            overview(canvas, structure)
        return canvas.developed(), Parts()
    look, text = LOOKS[view.element.kind], view.element.name.upper()
    spot = extent(view.defect, look.zone) if view.defect else look.zone
    near = _window(spot, rng.uniform(0.66, 0.76), rng)
    canvas = Canvas(near if view.close else _window(WHOLE, rng.uniform(0.98, 1.1), rng), rng)
    look.paint(canvas, structure)
    if view.element.weathered:
        _weather(canvas, look.zone)
    if view.defect:
        paint_defect(canvas, view.defect, spot)
    mark = None
    if not view.close:
        canvas.write(look.stencil, text, LETTERS, look.ink)
        mark = canvas.seen(_around(*look.stencil, text))
    elif view.marked:
        mark = _hold_slate(canvas.in_front(), text)
    return canvas.developed(), Parts(canvas.seen(look.body), canvas.seen(spot) if view.defect else None, mark)


def _window(subject: Box, size: float, rng: Random) -> Box:
    """Never quite centred. A close-up leaves room above its subject for the slate."""
    x, y = (middle + rng.uniform(-0.04, 0.04) for middle in subject.centre.coordinates)
    y -= 0.05 * (subject != WHOLE)
    return Box(x - size / 2, y - size / 2, x + size / 2, y + size / 2)


def _weather(canvas: Canvas, zone: Box) -> None:
    """Specks of dirt, which are no defect."""
    for _ in range(120):
        spot = canvas.rng.uniform(zone.x0, zone.x1), canvas.rng.uniform(zone.y0, zone.y1)
        canvas.disc(
            spot, canvas.rng.uniform(0.001, 0.003), shaded((110, 112, 100), canvas.rng.uniform(0.7, 1.3))
        )


def _hold_slate(canvas: Canvas, text: str) -> Box:
    x, y = canvas.rng.uniform(0.38, 0.62), canvas.rng.uniform(0.1, 0.12)
    slate = _around(x, y, text)
    canvas.slab(slate.x0 - 0.008, slate.y0 - 0.01, slate.x1 + 0.008, slate.y1 + 0.01, (60, 60, 64), 3)
    canvas.slab(*slate.coordinates, WHITE, 2)
    canvas.write((x, y), text, LETTERS, BLACK)
    return slate


def _around(x: float, y: float, text: str) -> Box:
    half = LETTERS * (0.28 * len(text) + 0.2)
    return Box(x - half, y - 0.08, x + half, y + 0.08)
