"""The part of a picture that an editor sees, at a size that it takes, and the way back."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from sightcheck.core.regions import Box
from sightcheck.refine.artists.drawing import Size

CONTEXT, CLOSE_CONTEXT = 3.0, 1.5  # a window's side over its region's
CLOSEST = 1 / 4  # of the widest view
LATENT_CELL = 8  # pixels. Pipelines shrink a mask by this much, and a thinner one could vanish.


class Window:
    """A crop around the region, scaled alike in both directions, and padded only if the region needs it.

    `close` is for editors that take no mask: the tighter the crop, the likelier their work is in the region.
    """

    def __init__(
        self, picture: Image.Image, region: Box | None, sizes: Sequence[Size], close: bool = False
    ) -> None:
        corners = np.clip((region or Box(0, 0, 1, 1)).coordinates, 0, 1).reshape(2, 2) * picture.size
        whole = np.array(picture.size)
        start = np.minimum(np.floor(corners[0]), whole - 1)
        extent = np.maximum(np.ceil(corners[1]) - start, 1)
        wanted = np.minimum(extent * (CLOSE_CONTEXT if close else CONTEXT), whole)
        self.size = min(sizes, key=lambda size: abs(math.log(size[0] / size[1] * wanted[1] / wanted[0])))

        # Each scale is the picture's pixels for one of the model's.
        canvas = np.array(self.size)
        unpadded = min(whole / canvas)
        least = min(1, unpadded) * (CLOSEST if close else 1)
        scale = max(min(max(*(wanted / canvas), least), unpadded), *(extent / canvas))
        seen = np.clip(np.round(canvas * scale), extent, whole)
        origin = np.clip(start + (extent - seen) // 2, 0, whole - seen)
        filled = np.where(seen < whole, canvas, np.clip(np.round(seen / scale), 1, canvas))

        self._picture, self._crop = picture, _rectangle(origin, origin + seen)
        self._filled, self._seen = (int(filled[0]), int(filled[1])), (int(seen[0]), int(seen[1]))
        cells = (np.array([start, start + extent]) - origin) * filled / seen / LATENT_CELL
        self._marked = _rectangle(np.floor(cells[0]) * LATENT_CELL, np.ceil(cells[1]) * LATENT_CELL)

    def view(self) -> Image.Image:
        scaled = self._picture.crop(self._crop).resize(self._filled, Image.Resampling.LANCZOS)
        right, below = np.subtract(self.size, self._filled)
        return Image.fromarray(np.pad(np.asarray(scaled), ((0, below), (0, right), (0, 0)), mode="edge"))

    def mask(self) -> Image.Image:
        """White where the view is to be repainted."""
        mask = Image.new("L", self.size)
        mask.paste(255, self._marked)
        return mask

    def put_back(self, edited: Image.Image) -> Image.Image:
        """The whole picture, with an edited view in place of the window."""
        scaled = edited.crop((0, 0, *self._filled)).resize(self._seen, Image.Resampling.LANCZOS)
        result = self._picture.copy()
        result.paste(scaled, self._crop)
        return result


def _rectangle(start: np.ndarray, end: np.ndarray) -> tuple[int, int, int, int]:
    return int(start[0]), int(start[1]), int(end[0]), int(end[1])
