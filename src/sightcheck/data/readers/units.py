"""What the numbers in a table's boxes are measured in."""

import math
from collections.abc import Collection

from sightcheck.core.reading.text import Unusable
from sightcheck.core.reading.values import brief
from sightcheck.core.regions import Box
from sightcheck.data.readers.frames import SLACK_PIXELS, Frame, Size
from sightcheck.data.readers.shapes import Corners

_EXTENTS = {"fractions": 1, "percent": 100, "thousandths": 1000}
_SPELLINGS = {"px": "pixels", "pixel": "pixels", "fraction": "fractions", "%": "percent"}
_STRAY_BOXES = 0.01  # the share of boxes expected outside their frame even when the frame is right
_CONVINCING_ODDS = 20


def stated_units(cell: object) -> str:
    word = str(cell).strip().casefold()
    if (word := _SPELLINGS.get(word, word)) not in ("pixels", *_EXTENTS):
        raise Unusable(f"units is {brief(cell)}. Write pixels, fractions, percent or thousandths.")
    return word


def looks_like_fractions(corners: Corners) -> bool:
    """In pixels it would be a speck in the corner. Up to 2, so that an overshoot is reported as one."""
    return max(corners) < 2


def to_box(corners: Corners, units: str, size: Size, picture: int) -> Box:
    extent = size if units == "pixels" else (_EXTENTS[units],) * 2
    box = Frame(extent, size).box(corners, picture)
    if units == "pixels" and min(corners[2] - corners[0], corners[3] - corners[1]) < 1:
        raise Unusable(
            f"the box {list(corners)} is too large for fractions and under a pixel across. Which is it?"
        )
    return box


def pixels_or_thousandths(boxes: Collection[tuple[Corners, Size]]) -> str:
    """The paper's model speaks thousandths, but its rows do not say so, and others write pixels.

    A box speaks against a frame that it overflows, and for the smaller of two that both hold it.
    """
    log_odds = 0.0
    for (_, _, x1, y1), (width, height) in boxes:
        in_pixels = x1 <= width + SLACK_PIXELS and y1 <= height + SLACK_PIXELS
        in_thousandths = max(x1, y1) <= 1000
        smaller_by = math.log(1000 * 1000 / (width * height))
        if in_pixels and in_thousandths:
            log_odds += smaller_by
        elif in_pixels or in_thousandths:
            log_odds += (abs(smaller_by) - math.log(_STRAY_BOXES)) * (1 if in_pixels else -1)
    return "pixels" if log_odds > math.log(_CONVINCING_ODDS) else "thousandths"
