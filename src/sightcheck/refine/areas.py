"""From where the verifier points to the pixels that an edit may replace."""

from collections.abc import Sequence

from sightcheck.core.regions import Box

Pixels = tuple[int, int, int, int]  # x0, y0, x1, y1 in the upright picture, the ends excluded

MARGIN = 0.02  # a tight box would leave the rim of a thing behind


def with_margin(box: Box, spared: Sequence[Box]) -> Box:
    """Each side moves out, unless it would then cut into one of the spared boxes."""
    apart = [other for other in spared if not box.overlap(other)]
    for side, step in enumerate((-MARGIN, -MARGIN, MARGIN, MARGIN)):
        x0, y0, x1, y1 = (value + step * (at == side) for at, value in enumerate(box.coordinates))
        if not any(Box(x0, y0, x1, y1).overlap(other) for other in apart):
            box = Box(x0, y0, x1, y1)
    return box


def pixels_of(box: Box, size: tuple[int, int]) -> Pixels:
    """Inside the picture, and at least one."""
    (x0, x1), (y0, y1) = _span(box.x0, box.x1, size[0]), _span(box.y0, box.y1, size[1])
    return x0, y0, x1, y1


def fractions_of(pixels: Pixels, size: tuple[int, int]) -> Box:
    (x0, y0, x1, y1), (width, height) = pixels, size
    return Box(x0 / width, y0 / height, x1 / width, y1 / height)


def _span(start: float, end: float, length: int) -> tuple[int, int]:
    first = min(max(round(start * length), 0), length - 1)
    return first, min(max(round(end * length), first + 1), length)
