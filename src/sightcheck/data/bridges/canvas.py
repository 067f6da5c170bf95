"""Textured shapes, seen through a camera. A scene runs from 0 to 1 both ways."""

from collections.abc import Sequence
from functools import cache
from random import Random

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageEnhance, ImageFilter, ImageFont

from sightcheck.core.regions import Box
from sightcheck.data.bridges.structure import Colour

WIDTH, HEIGHT = SIZE = 512, 384
TILE = 1024
FLECKS = [min(max(8 * (level - 52), 0), 240) for level in range(256)]  # from grey level to opacity
Spot = tuple[float, float]
Bounds = tuple[int, int, int, int]


class Canvas:
    def __init__(self, window: Box, rng: Random) -> None:
        """`window` is the part of the scene that fills the picture."""
        self.window, self.rng = window, rng
        self.image = Image.new("RGB", SIZE)
        self._pen = ImageDraw.Draw(self.image)

    def seen(self, box: Box) -> Box:
        """Where a part of the scene lies in the picture."""
        (x0, y0), (x1, y1) = self._pixel((box.x0, box.y0)), self._pixel((box.x1, box.y1))
        return Box(max(x0 / WIDTH, 0), max(y0 / HEIGHT, 0), min(x1 / WIDTH, 1), min(y1 / HEIGHT, 1))

    def shape(self, corners: Sequence[Spot], colour: Colour, grain: float, soft: float = 0) -> None:
        """`grain` is the texture's strength in grey levels, and `soft` the blur of its edge in pixels."""
        mask, bounds = self._mask(corners, soft)
        self._fill(mask, bounds, colour, grain)

    def stain(self, corners: Sequence[Spot], colour: Colour, grain: float) -> None:
        """A shape that breaks up into flecks toward its edge."""
        mask, bounds = self._mask(corners, self._length(0.04))
        self._fill(ImageChops.multiply(mask, self._some_noise(bounds)).point(FLECKS), bounds, colour, grain)

    def slab(self, x0: float, y0: float, x1: float, y1: float, colour: Colour, grain: float) -> None:
        self.shape([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], colour, grain)

    def line(self, spots: Sequence[Spot], colour: Colour, width: float) -> None:
        pixels = [self._pixel(spot) for spot in spots]
        self._pen.line(pixels, colour, max(1, round(self._length(width))), joint="curve")

    def disc(self, centre: Spot, radius: float, colour: Colour) -> None:
        self._pen.circle(self._pixel(centre), self._length(radius), colour)

    def write(self, centre: Spot, text: str, height: float, colour: Colour) -> None:
        size = round(self._length(height))
        self._pen.text(self._pixel(centre), text, colour, _font(size), "mm", stroke_width=size // 40)

    def in_front(self) -> "Canvas":
        """The same picture, for what is held before the lens: it runs from 0 to 1 whatever the zoom."""
        front = Canvas(Box(0, 0, 1, 1), self.rng)
        front.image, front._pen = self.image, self._pen
        return front

    def developed(self) -> Image.Image:
        """With uneven light, and a lens's softness."""
        corners = Image.frombytes("L", (3, 2), bytes(self.rng.randint(205, 255) for _ in range(6)))
        light = corners.resize(SIZE, Image.Resampling.BILINEAR).convert("RGB")
        lit = ImageEnhance.Brightness(ImageChops.multiply(self.image, light))
        return lit.enhance(self.rng.uniform(1, 1.15)).filter(ImageFilter.BoxBlur(0.3))

    def _mask(self, corners: Sequence[Spot], soft: float) -> tuple[Image.Image, Bounds]:
        """Cut down to the shape, since most are small and a blur costs by the pixel."""
        mask = Image.new("L", SIZE)
        ImageDraw.Draw(mask).polygon([self._pixel(corner) for corner in corners], fill=255)
        (left, top, right, bottom), rim = mask.getbbox() or (0, 0, 1, 1), round(soft) + 2
        bounds = max(left - rim, 0), max(top - rim, 0), min(right + rim, WIDTH), min(bottom + rim, HEIGHT)
        return mask.crop(bounds).filter(ImageFilter.BoxBlur(soft)) if soft else mask.crop(bounds), bounds

    def _fill(self, mask: Image.Image, bounds: Bounds, colour: Colour, grain: float) -> None:
        texture = self._some_noise(bounds).convert("P")
        levels = (np.array(colour) + grain * (np.arange(256)[:, None] - 128) / 32).clip(0, 255)
        texture.putpalette(levels.astype(np.uint8).tobytes())
        self.image.paste(texture, bounds, mask)

    def _some_noise(self, bounds: Bounds) -> Image.Image:
        x, y = self.rng.randrange(TILE - WIDTH), self.rng.randrange(TILE - HEIGHT)
        left, top, right, bottom = bounds
        return _noise().crop((x + left, y + top, x + right, y + bottom))

    def _pixel(self, spot: Spot) -> Spot:
        window = self.window
        return self._length(spot[0] - window.x0), (spot[1] - window.y0) / (window.y1 - window.y0) * HEIGHT

    def _length(self, length: float) -> float:
        return length / (self.window.x1 - self.window.x0) * WIDTH


def shaded(colour: Colour, factor: float) -> Colour:
    red, green, blue = (min(round(part * factor), 255) for part in colour)
    return red, green, blue


def ragged(rng: Random, centre: Spot, across: float, down: float, roughness: float = 0.3) -> list[Spot]:
    """The outline of a blotch, within `across` and `down` of its centre."""
    turns = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    waves = sum(np.sin(lobes * turns + rng.uniform(0, 7)) for lobes in (2, 3, 5)) / 6 + 0.5
    reach = 1 - roughness * (waves + np.array([rng.uniform(0, 0.4) for _ in turns]))
    xs, ys = centre[0] + across * reach * np.cos(turns), centre[1] + down * reach * np.sin(turns)
    return list(zip(xs.tolist(), ys.tolist(), strict=True))


@cache
def _noise() -> Image.Image:
    """Mottling at every scale, about 32 levels either side of 128."""
    total = np.zeros((TILE, TILE), np.float32)
    for cells, weight in ((12, 0.5), (40, 0.45), (128, 0.45), (400, 0.6), (TILE, 0.5)):
        coarse = Image.frombytes("L", (cells, cells), Random(cells).randbytes(cells**2))
        total += weight * (
            np.asarray(coarse.resize((TILE, TILE), Image.Resampling.BICUBIC), np.float32) - 128
        )
    return Image.fromarray((128 + total * 0.45).clip(0, 255).astype(np.uint8))


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
