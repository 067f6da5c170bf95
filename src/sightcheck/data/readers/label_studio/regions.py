"""The shapes that people draw, in percent of the upright picture."""

from typing import Any

from sightcheck.core.reading.text import Unusable
from sightcheck.core.reading.values import brief, number
from sightcheck.data.annotations import Polygon
from sightcheck.data.readers.shapes import Corners, around_ellipse, around_rectangle, bounds, clipped

Region = dict[str, Any]
PERCENT = (100, 100)


def is_region(value: object) -> bool:
    return (
        isinstance(value, dict) and "original_width" in value and bool(value.keys() & {"x", "points", "rle"})
    )


def is_keypoint(region: Region) -> bool:
    return "x" in region and not region.keys() & {"height", "radiusX"}


def outline_of(region: Region) -> Polygon:
    points = region.get("points", [])
    if not isinstance(points, list) or not all(isinstance(each, list) and len(each) == 2 for each in points):
        raise Unusable(f"the polygon {brief(points)} is not a list of [x, y].")
    return Polygon.of((number(x, "a polygon's x"), number(y, "a polygon's y")) for x, y in points)


def corners_of(region: Region) -> Corners:
    if "rle" in region:
        raise Unusable("brush strokes are not read. Draw a rectangle or a polygon.")
    if outline := outline_of(region):
        return bounds(outline)
    degrees = number(region.get("rotation") or 0, "the rotation")
    # A turn keeps lengths in pixels, and a percent across is another length than a percent down.
    across, down = (_side(region, name) if degrees else 1.0 for name in ("original_width", "original_height"))

    def pair(first: str, second: str) -> tuple[float, float]:
        return number(region.get(first), first) * across, number(region.get(second), second) * down

    x, y = pair("x", "y")  # an ellipse's centre, or the corner about which a rectangle turns
    if "radiusX" in region:
        x0, y0, x1, y1 = around_ellipse((x, y), pair("radiusX", "radiusY"), degrees)
    else:
        width, height = pair("width", "height")
        x0, y0, x1, y1 = around_rectangle((x, y, x + width, y + height), degrees, (x, y))
    corners = x0 / across, y0 / down, x1 / across, y1 / down
    # Only the part inside the picture counts of a turned or round shape.
    return clipped(corners, PERCENT) if degrees or "radiusX" in region else corners


def _side(region: Region, name: str) -> float:
    if (side := number(region.get(name), name)) <= 0:
        raise Unusable(f"{name} is {side:g}, and a turned shape needs the picture's size.")
    return side
