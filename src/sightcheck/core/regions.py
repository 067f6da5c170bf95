"""Regions, in fractions of the upright picture. `picture` says which of a sample's pictures."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

AROUND_A_POINT = 0.1


@dataclass(frozen=True, slots=True)
class Box:
    x0: float
    y0: float
    x1: float
    y1: float
    picture: int = 0

    @property
    def coordinates(self) -> tuple[float, float, float, float]:
        return self.x0, self.y0, self.x1, self.y1

    @property
    def area(self) -> float:
        width, height = self.x1 - self.x0, self.y1 - self.y0
        return width * height if width > 0 and height > 0 else 0.0

    @property
    def centre(self) -> "Point":
        return Point((self.x0 + self.x1) / 2, (self.y0 + self.y1) / 2, self.picture)

    def contains(self, point: "Point") -> bool:
        inside = self.x0 <= point.x <= self.x1 and self.y0 <= point.y <= self.y1
        return inside and point.picture == self.picture

    def overlap(self, other: "Box") -> float:
        """The area that both cover."""
        # Most pairs that a reward matches are apart, and comparisons cost far less than calls.
        if self.x1 <= other.x0 or other.x1 <= self.x0 or self.y1 <= other.y0 or other.y1 <= self.y0:
            return 0.0
        width = min(self.x1, other.x1) - max(self.x0, other.x0)
        height = min(self.y1, other.y1) - max(self.y0, other.y0)
        return width * height if width > 0 and height > 0 and self.picture == other.picture else 0.0


@dataclass(frozen=True, slots=True)
class Point:
    x: float
    y: float
    picture: int = 0

    @property
    def coordinates(self) -> tuple[float, float]:
        return self.x, self.y


@dataclass(frozen=True, slots=True)
class Line:
    """A stroke through the error, from corner to corner."""

    x0: float
    y0: float
    x1: float
    y1: float
    picture: int = 0

    @property
    def coordinates(self) -> tuple[float, float, float, float]:
        return self.x0, self.y0, self.x1, self.y1

    @property
    def bounds(self) -> Box:
        (x0, x1), (y0, y1) = sorted((self.x0, self.x1)), sorted((self.y0, self.y1))
        return Box(x0, y0, x1, y1, self.picture)


Region = Box | Point | Line
RegionKind = Literal["box", "point", "line", "text"]  # text: an explanation stands in for regions


def as_box(region: Region) -> Box:
    """A point, or a level or upright line, has no extent of its own, so it is given some."""
    if isinstance(region, Box):
        return region
    if isinstance(region, Point):
        region = Line(region.x, region.y, region.x, region.y)
    box, centre = region.bounds, region.bounds.centre
    return Box(
        max(0, min(box.x0, centre.x - AROUND_A_POINT)),
        max(0, min(box.y0, centre.y - AROUND_A_POINT)),
        min(1, max(box.x1, centre.x + AROUND_A_POINT)),
        min(1, max(box.y1, centre.y + AROUND_A_POINT)),
    )


def iou(first: Box, second: Box) -> float:
    shared = first.overlap(second)
    return shared / (first.area + second.area - shared) if shared else 0.0


def fit(region: Region, truth: Box) -> float:
    """How well a region marks a true box: IoU for a box or a line's bounds, 1 for a point inside."""
    if isinstance(region, Point):
        return float(truth.contains(region))
    return iou(region.bounds if isinstance(region, Line) else region, truth)


def matched_score(
    predicted: Sequence[Region], truths: Sequence[Box], score: Callable[[Region, Box], float] = fit
) -> float:
    """The mean score of the best one-to-one matching. Each region left over, on either side, counts 0."""
    if not predicted or not truths:
        return 0.0
    scores = [[score(region, truth) for truth in truths] for region in predicted]
    if len(predicted) == 1 or len(truths) == 1:
        total = max(map(max, scores))
    else:
        from scipy.optimize import linear_sum_assignment  # slow to import, and rarely needed

        rows, columns = linear_sum_assignment(scores, maximize=True)
        total = sum(scores[row][column] for row, column in zip(rows.tolist(), columns.tolist(), strict=True))
    return total / max(len(predicted), len(truths))


def in_pixels(region: Region, size: tuple[int, int]) -> list[int]:
    return [round(value * size[axis % 2]) for axis, value in enumerate(region.coordinates)]


def region_as_json(region: Region) -> dict[str, Any]:
    corners = [round(value, 4) for value in region.coordinates]
    return {"kind": type(region).__name__.lower(), "at": corners, "picture": region.picture}


def region_from_json(row: Mapping[str, Any]) -> Region:
    kinds: dict[str, Callable[..., Region]] = {"box": Box, "point": Point, "line": Line}
    return kinds[row["kind"]](*row["at"], row["picture"])
