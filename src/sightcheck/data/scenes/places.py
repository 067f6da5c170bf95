"""Named parts of a picture. Between "surely there" and "surely not" lies a gap in which nothing is said."""

from sightcheck.core.regions import Box

NINTHS = {
    name: Box(column / 3, row / 3, (column + 1) / 3, (row + 1) / 3)
    for row, names in enumerate(
        [
            ("top left", "top centre", "top right"),
            ("middle left", "centre", "middle right"),
            ("bottom left", "bottom centre", "bottom right"),
        ]
    )
    for column, name in enumerate(names)
}
SIDES = {"left": Box(0, 0, 0.5, 1), "right": Box(0.5, 0, 1, 1)}
LEVELS = {"top": Box(0, 0, 1, 0.5), "bottom": Box(0, 0.5, 1, 1)}
PLACES = NINTHS | SIDES | LEVELS
GRIDS = {"ninths": NINTHS, "sides": SIDES, "levels": LEVELS}
OPPOSITE = {"left of": "right of", "right of": "left of", "above": "below", "below": "above"}

NINTH_MARGIN, HALF_MARGIN = 0.04, 0.1


def grown(box: Box, margin: float) -> Box:
    return Box(box.x0 - margin, box.y0 - margin, box.x1 + margin, box.y1 + margin)


def touches_frame(box: Box) -> bool:
    return min(box.x0, box.y0, 1 - box.x1, 1 - box.y1) < 0.01


def lies_in(box: Box, place: str) -> bool:
    area = PLACES[place]
    margin, least_inside = (NINTH_MARGIN, 0.4) if place in NINTHS else (HALF_MARGIN, 0.85)
    # The picture's own edge is no boundary with another place, so it needs no margin.
    inner = Box(
        area.x0 + margin if area.x0 > 0 else 0,
        area.y0 + margin if area.y0 > 0 else 0,
        area.x1 - margin if area.x1 < 1 else 1,
        area.y1 - margin if area.y1 < 1 else 1,
    )
    return inner.contains(box.centre) and box.overlap(area) >= least_inside * box.area


def clear_of(box: Box, place: str) -> bool:
    area = PLACES[place]
    apart = not grown(area, NINTH_MARGIN).contains(box.centre)
    return apart and box.overlap(area) <= 0.15 * min(box.area, area.area)


def place_of(box: Box, grid: str = "ninths") -> str | None:
    return next((place for place in GRIDS[grid] if lies_in(box, place)), None)


def ninth_at_centre(box: Box) -> str:
    """Unlike `place_of`, it names one even for a box that straddles several."""
    return next(place for place, ninth in NINTHS.items() if ninth.contains(box.centre))


def relations(subject: Box, landmark: Box) -> dict[str, str]:
    """How the subject lies to the landmark, on each axis along which the boxes are apart."""
    found = {}
    if subject.x1 <= landmark.x0 or landmark.x1 <= subject.x0:
        found["across"] = "left of" if subject.x0 < landmark.x0 else "right of"
    if subject.y1 <= landmark.y0 or landmark.y1 <= subject.y0:
        found["upright"] = "above" if subject.y0 < landmark.y0 else "below"
    return found
