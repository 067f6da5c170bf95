"""Changes to a picture, each with the matching change to what is known of it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from sightcheck.core.regions import Box, in_pixels
from sightcheck.data.annotations import Polygon, Thing
from sightcheck.data.scenes.canvas import Canvas, mask_of
from sightcheck.data.scenes.places import grown

SMALLEST_SHRUNK = 0.02  # of the picture's area
PATCH_MARGIN = 0.02
PATCH_GREY = 0.3  # on a plain background a perfect patch would leave no extent to box


def erase(canvas: Canvas, box: Box, thing: Thing | None = None) -> Canvas:
    """Paint over a box in the colour around it. `thing` is what that takes away."""
    size = canvas.image.size
    surround = np.asarray(_rectangle(grown(box, PATCH_MARGIN), size)) > np.asarray(_rectangle(box, size))
    colour = np.median(np.asarray(canvas.image)[surround], axis=0) * (1 - PATCH_GREY) + 128 * PATCH_GREY
    soft = ImageFilter.BoxBlur(PATCH_MARGIN * min(size) / 3)
    image = canvas.image.copy()
    image.paste(tuple(map(round, colour)), mask=_rectangle(grown(box, PATCH_MARGIN * 0.6), size).filter(soft))
    things = [_under(other, box) for other in canvas.scene.things if other is not thing]
    if lookalike := canvas.scene.labelling.patch_resembles:
        things.append(Thing(lookalike, box, doubtful=True))
    return _with(canvas, image, things)


def recolour(canvas: Canvas, thing: Thing, colour: str, shade: tuple[int, ...]) -> Canvas:
    """Paint a thing in one colour, keeping its light and shadow."""
    mask = mask_of(thing, canvas.image.size)
    grey = np.asarray(canvas.image.convert("L"), dtype=np.float32)
    light = np.clip(1 + (grey - np.median(grey[np.asarray(mask) > 0])) / 300, 0.7, 1.1)
    painted = Image.fromarray((light[..., None] * shade).clip(0, 255).astype(np.uint8))
    things = [
        replace(other, colour=colour) if other is thing else _under(other, thing.box)
        for other in canvas.scene.things
    ]
    return _with(canvas, Image.composite(painted, canvas.image, mask), things)


def paste_copy(canvas: Canvas, original: Canvas, thing: Thing, box: Box) -> Canvas:
    """Add a copy of one of `original`'s things, in a box of the same size."""
    size, right, down = canvas.image.size, box.x0 - thing.box.x0, box.y0 - thing.box.y0
    mask = mask_of(thing, size)
    if not thing.outline:
        mask = mask.filter(ImageFilter.BoxBlur(PATCH_MARGIN * min(size) / 3))
    image = canvas.image.copy()
    image.paste(original.image, (round(right * size[0]), round(down * size[1])), mask)
    # Parts of its neighbours come along, and would spoil a count of theirs.
    carried = [
        replace(other, doubtful=True)
        for other in original.scene.things
        if other is not thing and _hides(thing.box, other)
    ]
    copies = [_moved(one, lambda x, y: (x + right, y + down)) for one in (thing, *carried)]
    return _with(canvas, image, [*(_under(other, box) for other in canvas.scene.things), *copies])


def mirror(canvas: Canvas) -> Canvas:
    things = [_moved(thing, lambda x, y: (1 - x, y)) for thing in canvas.scene.things]
    return _with(canvas, ImageOps.mirror(canvas.image), things)


def shrink(canvas: Canvas, left: float, top: float) -> Canvas:
    """The picture at half its size on grey, with its corner at the given fractions."""
    width, height = canvas.image.size
    image = Image.new("RGB", (width, height), "grey")
    image.paste(canvas.image.reduce(2), (round(left * width), round(top * height)))
    moved = [_moved(thing, lambda x, y: (left + x / 2, top + y / 2)) for thing in canvas.scene.things]
    things = [replace(thing, doubtful=thing.doubtful or thing.box.area < SMALLEST_SHRUNK) for thing in moved]
    return _with(canvas, image, things)


def _with(canvas: Canvas, image: Image.Image, things: list[Thing]) -> Canvas:
    return Canvas(image, replace(canvas.scene, things=tuple(things)))


def _under(thing: Thing, cover: Box) -> Thing:
    """No claim may rest on a thing that an edit has partly hidden."""
    return replace(thing, doubtful=True) if _hides(cover, thing) else thing


def _hides(cover: Box, thing: Thing) -> bool:
    return cover.overlap(thing.box) > 0.1 * thing.box.area


def _moved(thing: Thing, move: Callable[[float, float], tuple[float, float]]) -> Thing:
    (x0, y0), (x1, y1) = move(thing.box.x0, thing.box.y0), move(thing.box.x1, thing.box.y1)
    outline = tuple(Polygon.of(move(x, y) for x, y in polygon) for polygon in thing.outline)
    return replace(thing, box=Box(min(x0, x1), y0, max(x0, x1), y1), outline=outline)


def _rectangle(box: Box, size: tuple[int, int]) -> Image.Image:
    mask = Image.new("L", size)
    ImageDraw.Draw(mask).rectangle(in_pixels(box, size), fill=255)
    return mask
