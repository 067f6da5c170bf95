"""Where a picture is taken and where it is free, from its pixels. What a thing is, only a verifier says."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageFilter

from sightcheck.core.regions import Box, in_pixels
from sightcheck.data.scenes.colours import HUES, measure_colour
from sightcheck.data.scenes.places import NINTHS, PLACES, grown
from sightcheck.refine.planning.wants import Thing

SIDE = 128
CONTRAST = 40  # of some channel, between a patch and the background
PLAIN_SHARE = 0.8  # of the picture's rim
SMALLEST_PATCH, MOST_PATCHES = 0.002, 30
SIZES = (0.34, 0.28, 0.23, 0.19, 0.16)  # of a free spot, tried in turn
STEPS = 17
CLEARANCE = 0.03


@dataclass(frozen=True, slots=True)
class Patch:
    box: Box
    colour: str | None = None

    @property
    def place(self) -> str:
        return next(filter(self.stands_at, NINTHS), "centre")

    def stands_at(self, place: str) -> bool:
        return PLACES[place].contains(self.box.centre)

    def may_be(self, thing: Thing) -> bool:
        """Only vivid colours are measured, so only one of those can rule a thing out."""
        return self.colour is None or thing.colour not in HUES or thing.colour == self.colour


class Space:
    def __init__(self, picture: Image.Image) -> None:
        small = picture.resize((SIDE, SIDE), Image.Resampling.BOX)
        self.patches = _patches(small)
        edges = np.array(small.convert("L").filter(ImageFilter.FIND_EDGES))
        self._detail = np.pad(edges[1:-1, 1:-1], 1, "edge")  # the filter leaves the rim as it was

    def patch_at(self, box: Box) -> Patch:
        """The patch that a box mostly lies on, whose outline is the surer one, or else the box itself."""
        best = max(self.patches, key=lambda patch: box.overlap(patch.box), default=None)
        fits = best and box.overlap(best.box) >= 0.3 * max(box.area, best.box.area)
        return best if best and fits else Patch(box)

    def free_spot(self, suits: Callable[[Box], bool], taken: Sequence[Box]) -> Box | None:
        """The largest square that suits and is clear of what is taken, and of those the plainest."""
        for side in SIZES:
            starts = np.linspace(0, 1 - side, STEPS).tolist()
            spots = filter(suits, (Box(x, y, x + side, y + side) for y in starts for x in starts))
            if free := [spot for spot in spots if not any(map(grown(spot, CLEARANCE).overlap, taken))]:
                return min(free, key=self._busyness)
        return None

    def _busyness(self, box: Box) -> float:
        left, top, right, bottom = in_pixels(box, (SIDE, SIDE))
        off_centre = abs(box.centre.x - 0.5) + abs(box.centre.y - 0.5)
        return float(self._detail[top:bottom, left:right].mean()) + off_centre / 100


def _patches(small: Image.Image) -> list[Patch]:
    """What stands out from a plain background. A picture without one has no patches."""
    pixels = np.asarray(small, dtype=float)
    rim = np.ones((SIDE, SIDE), dtype=bool)
    rim[1:-1, 1:-1] = False
    stands_out = np.abs(pixels - np.median(pixels[rim], axis=0)).max(axis=-1) > CONTRAST
    if stands_out[rim].mean() > 1 - PLAIN_SHARE:
        return []
    from scipy import ndimage  # slow to import

    labels, _ = ndimage.label(stands_out, np.ones((3, 3)))
    patches = []
    for number, (rows, columns) in enumerate(ndimage.find_objects(labels), start=1):
        box = Box(columns.start / SIDE, rows.start / SIDE, columns.stop / SIDE, rows.stop / SIDE)
        if box.area >= SMALLEST_PATCH:
            core = ndimage.binary_erosion(labels == number)  # its rim is blended with the background
            patches.append(Patch(box, measure_colour(small, Image.fromarray(core).convert("L"))))
    return patches if len(patches) <= MOST_PATCHES else []
