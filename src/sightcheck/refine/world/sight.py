"""Read a scene from its pixels: each connected patch of paint is a whole shape, or else a scrap."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PIL import Image, ImageChops, ImageDraw

from sightcheck.core.regions import Box
from sightcheck.data.annotations import Thing
from sightcheck.data.scenes.colours import PAINTS
from sightcheck.data.scenes.generated import SHAPES, SIZE

LONGEST_SIDE = 2 * SIZE  # larger pictures are read at this size
LEAST_CONTRAST = 50  # with the background, in some channel
LEAST_CHROMA, FURTHEST_SHADE = 80, 110
SPECK = 0.0002  # of the picture's area: 13 pixels of a painted one
LEAST_SIDE = 0.06
LEAST_ONE_COLOUR = 0.97
LEAST_IOU, MOST_STRETCH = 0.75, 1.12
MOST_BITTEN = 0.005  # of a shape's area, not counting differences as thin as its blurred rim
LEAST_FLAT, MOST_GRAIN, LEAST_PAINTED = 0.4, 12, 0.4
_PAINTS = np.array(list(PAINTS.values()), dtype=np.float32)


@dataclass(frozen=True, slots=True)
class Sight:
    background: tuple[int, ...]
    things: tuple[Thing, ...]
    scraps: tuple[Thing, ...]  # cut, merged or two-coloured shapes, and other marks
    patches: np.ndarray  # the number of the patch that each pixel belongs to
    numbers: dict[Thing, int]
    is_scene: bool  # paint on a flat background, which a photo is not


def see(picture: Image.Image) -> Sight:
    from scipy import ndimage  # slow to import

    if (scale := LONGEST_SIDE / max(picture.size)) < 1:
        width, height = (max(round(side * scale), 1) for side in picture.size)
        picture = picture.resize((width, height), Image.Resampling.NEAREST)
    pixels, (width, height) = np.asarray(picture), picture.size
    sparse = pixels[::8, ::8].reshape(-1, 3)
    background = tuple(int(channel) for channel in np.median(sparse, axis=0))
    red, green, blue = ImageChops.difference(picture, Image.new("RGB", picture.size, background)).split()
    contrast = np.asarray(ImageChops.lighter(ImageChops.lighter(red, green), blue))
    patches, _ = ndimage.label(contrast > LEAST_CONTRAST)
    numbers: dict[Thing, int] = {}
    for number, (rows, columns) in enumerate(ndimage.find_objects(patches), start=1):
        mask = patches[rows, columns] == number
        if np.count_nonzero(mask) >= SPECK * width * height:
            colour, strength = _colour(pixels[rows, columns], mask), contrast[rows, columns]
            # Blur fattens a shape, whose true edge is where its contrast has halved.
            ys, xs = np.nonzero(mask := mask & (strength > strength[mask].mean() / 2))
            left, top, right, bottom = int(xs.min()), int(ys[0]), int(xs.max()) + 1, int(ys[-1]) + 1
            x, y, mask = columns.start, rows.start, mask[top:bottom, left:right]
            box = Box((x + left) / width, (y + top) / height, (x + right) / width, (y + bottom) / height)
            numbers[Thing(_shape(mask, box) if colour else "", box, colour=colour)] = number
    marked = sparse[contrast[::8, ::8].ravel() > MOST_GRAIN]
    flat = 1 - len(marked) / len(sparse) >= LEAST_FLAT
    painted = np.count_nonzero(_paints(marked) >= 0) >= LEAST_PAINTED * len(marked)
    things, scraps = (tuple(one for one in numbers if bool(one.name) is whole) for whole in (True, False))
    return Sight(background, things, scraps, patches, numbers, bool(flat and painted))


def _paints(pixels: np.ndarray) -> np.ndarray:
    """Each pixel's place in PAINTS, or -1."""
    shades = pixels.astype(np.float32)
    squares = (shades**2).sum(1, keepdims=True) - 2 * shades @ _PAINTS.T + (_PAINTS**2).sum(1)
    near = (squares.min(1) <= FURTHEST_SHADE**2) & (np.ptp(shades, axis=1) >= LEAST_CHROMA)
    return np.where(near, squares.argmin(1), -1)


def _colour(pixels: np.ndarray, mask: np.ndarray) -> str | None:
    # The rim is left out, since scaling and JPEG blend it with the background.
    inner = mask[2:-2, 2:-2] & mask[:-4, 2:-2] & mask[4:, 2:-2] & mask[2:-2, :-4] & mask[2:-2, 4:]
    paints = _paints(pixels[2:-2:2, 2:-2:2][inner[::2, ::2]])
    counts = np.bincount(paints[paints >= 0], minlength=len(PAINTS))
    return list(PAINTS)[counts.argmax()] if counts.max() >= max(LEAST_ONE_COLOUR * len(paints), 1) else None


def _shape(mask: np.ndarray, box: Box) -> str:
    height, width = mask.shape
    across, down = box.x1 - box.x0, box.y1 - box.y0
    # A scene that was stretched to another size has its shapes stretched with it.
    stretch = min(max(ratio, 1 / ratio) for ratio in (width / height, across / down))
    if stretch > MOST_STRETCH or max(across, down) < LEAST_SIDE:
        return ""
    fits = {
        name: np.count_nonzero(mask & stencil) / np.count_nonzero(mask | stencil)
        for name, stencil in _stencils(width, height).items()
    }
    best = max(fits, key=fits.__getitem__)
    apart, rim = mask ^ _stencils(width, height)[best], max(2, width // 20)
    bitten = apart[rim:, rim:] & apart[rim:, :-rim] & apart[:-rim, rim:] & apart[:-rim, :-rim]
    whole = fits[best] >= LEAST_IOU and np.count_nonzero(bitten) <= MOST_BITTEN * np.count_nonzero(mask)
    return best if whole else ""


@lru_cache(maxsize=512)
def _stencils(width: int, height: int) -> dict[str, np.ndarray]:
    stencils = {}
    for name, outline in SHAPES.items():
        stencil = Image.new("1", (width, height))
        corners = [(x * (width - 1) + 0.5, y * (height - 1) + 0.5) for x, y in outline]
        ImageDraw.Draw(stencil).polygon(corners, fill=1)
        stencils[name] = np.asarray(stencil)
    return stencils
