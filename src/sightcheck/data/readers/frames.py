"""From the coordinates that labels use to fractions of the upright picture."""

from collections.abc import Sequence
from dataclasses import dataclass

from sightcheck.core.reading.text import Unusable
from sightcheck.core.regions import Box

Size = tuple[float, float]
SLACK_PIXELS = 2  # tools round, and count from 0 or from 1


@dataclass(frozen=True, slots=True)
class Frame:
    extent: Size  # the coordinates of the far corner
    pixels: Size  # the picture's size along the same axes
    orientation: int = 1  # the EXIF turn that the coordinates still lack

    def point(self, x: float, y: float) -> tuple[float, float]:
        x, y = min(max(x / self.extent[0], 0.0), 1.0), min(max(y / self.extent[1], 0.0), 1.0)
        if self.orientation >= 5:
            x, y = y, x
        return (
            1 - x if self.orientation in (2, 3, 6, 7) else x,
            1 - y if self.orientation in (3, 4, 7, 8) else y,
        )

    def box(self, corners: Sequence[float], picture: int = 0) -> Box:
        x0, y0, x1, y1 = corners
        (width, height), shown = self.extent, f"({x0:g}, {y0:g}) to ({x1:g}, {y1:g})"
        slack_x, slack_y = SLACK_PIXELS * width / self.pixels[0], SLACK_PIXELS * height / self.pixels[1]
        if x1 <= x0 or y1 <= y0:
            raise Unusable(f"the box from {shown} has no area: its corners are equal or swapped.")
        (left, right), (top, bottom) = map(sorted, zip(self.point(x0, y0), self.point(x1, y1), strict=True))
        box = Box(left, top, right, bottom, picture)
        if x0 < -slack_x or y0 < -slack_y or x1 > width + slack_x or y1 > height + slack_y or not box.area:
            raise Unusable(
                f"the box from {shown} lies outside its picture, which ends at ({width:g}, {height:g})."
            )
        return box


def same_shape(first: Size, second: Size) -> bool:
    """Whether one is the other scaled, allowing for rounding to whole pixels."""
    return abs(first[0] * second[1] - first[1] * second[0]) <= max(*first, *second)
