"""The embedded generator and editor. It keeps nothing between calls."""

from collections.abc import Iterable
from random import Random

import numpy as np
from PIL import Image, ImageDraw

from sightcheck.core.errors import InputError
from sightcheck.core.regions import Box, in_pixels
from sightcheck.data.annotations import Thing
from sightcheck.data.scenes.colours import shade_of
from sightcheck.data.scenes.generated import SHAPES, SIZE, draw_background
from sightcheck.refine.world.composing import compose
from sightcheck.refine.world.editing import redraw
from sightcheck.refine.world.english import KNOWN, read_instruction, read_prompt
from sightcheck.refine.world.sight import Sight, see
from sightcheck.refine.world.spots import FRAME, Room

WHOLE = Box(0, 0, 1, 1)
DRIFTS = (-2, -1, 1, 2)  # of each channel outside the region, as after a real model's autoencoder
RIM = 2  # pixels around a shape that are erased with it


class Painter:
    def __init__(self, mistake_rate: float = 0.25) -> None:
        if not 0 <= mistake_rate <= 1:
            raise InputError(f"The painter's rate of mistakes must be from 0 to 1, not {mistake_rate}.")
        self.mistake_rate = mistake_rate
        self.identity = {"model": "painter", "mistake_rate": str(mistake_rate)}

    def require_drawable(self, prompt: str, picture: Image.Image | None = None) -> None:
        """Raise InputError if the prompt or the picture lies outside the painter's world."""
        compose(read_prompt(prompt), 0, Random(0))
        if picture is not None:
            _see_scene(picture)

    def generate(self, prompt: str, seed: int) -> Image.Image:
        rng = Random(f"paint {seed} {prompt}")
        picture = Image.new("RGB", (SIZE, SIZE), draw_background(rng))
        _paint(picture, compose(read_prompt(prompt), self.mistake_rate, rng), rng)
        return picture

    def edit(
        self, picture: Image.Image, instruction: str, region: Box | None, seed: int, outcome: str = ""
    ) -> Image.Image:
        """A thing that the region cuts is redrawn too, and a mistake then spoils the part inside."""
        orders, sight, region = read_instruction(instruction), _see_scene(picture), region or WHOLE
        rng = Random(f"edit {seed} {instruction} {sight.background}")
        things = redraw(sight.things, orders, region, _room(region, picture.size, rng), self.mistake_rate)
        redrawn = picture.copy()
        _erase(redrawn, [one for one in sight.numbers if one not in things], sight)
        _paint(redrawn, [thing for thing in things if thing not in sight.things], rng)
        drifts = [rng.choice(DRIFTS) for _ in "rgb"]
        result = picture.point(np.add.outer(drifts, np.arange(256)).clip(0, 255).ravel().tolist())
        left, top, right, bottom = in_pixels(region, picture.size)
        result.paste(redrawn.crop((left, top, right, bottom)), (left, top))
        return result


def _see_scene(picture: Image.Image) -> Sight:
    if not (sight := see(picture)).is_scene:
        raise InputError(f"The picture is not one of coloured shapes on a plain background. {KNOWN}")
    return sight


def _room(region: Box, size: tuple[int, int], rng: Random) -> Room:
    """Shapes keep off the picture's edge, and off the region's last pixels, which rounding would cut."""
    across, down = 1 / size[0], 1 / size[1]
    area = Box(
        max(region.x0 + across, FRAME.x0),
        max(region.y0 + down, FRAME.y0),
        min(region.x1 - across, FRAME.x1),
        min(region.y1 - down, FRAME.y1),
    )
    return Room(rng, area if area.area else region, (min(size) * across, min(size) * down))


def _paint(picture: Image.Image, things: Iterable[Thing], rng: Random) -> None:
    pen = ImageDraw.Draw(picture)
    for thing in things:
        left, top, right, bottom = in_pixels(thing.box, picture.size)
        width, height = right - left - 1, bottom - top - 1
        corners = [(left + x * width + 0.5, top + y * height + 0.5) for x, y in SHAPES[thing.name]]
        pen.polygon(corners, fill=shade_of(str(thing.colour), rng))


def _erase(picture: Image.Image, things: Iterable[Thing], sight: Sight) -> None:
    from scipy import ndimage  # slow to import

    if numbers := [sight.numbers[thing] for thing in things]:
        mask = ndimage.maximum_filter(np.isin(sight.patches, numbers), 2 * RIM + 1)
        picture.paste(sight.background, mask=Image.fromarray(mask).resize(picture.size))
