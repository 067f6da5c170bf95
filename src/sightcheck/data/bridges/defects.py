"""Defects, which grow larger and deeper as their rating falls."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from random import Random

from sightcheck.core.regions import Box
from sightcheck.data.bridges.canvas import Canvas, Spot, ragged, shaded
from sightcheck.data.bridges.structure import SLIGHTEST, Colour, Damage, Defect

SMALLEST = 0.55  # of the zone's sides, for the slightest defect
DARK = (24, 21, 19)
RUSTS: tuple[Colour, ...] = ((104, 54, 32), (128, 64, 34), (78, 44, 32))


def extent(defect: Defect, zone: Box) -> Box:
    """The part of the zone that the defect takes. A failed element's takes all."""
    rng, share = Random(defect.seed), SMALLEST + (1 - SMALLEST) * _severity(defect)
    width, height = (zone.x1 - zone.x0) * share, (zone.y1 - zone.y0) * share
    x, y = rng.uniform(zone.x0, zone.x1 - width), rng.uniform(zone.y0, zone.y1 - height)
    return Box(x, y, x + width, y + height)


def paint_defect(canvas: Canvas, defect: Defect, box: Box) -> None:
    PAINTERS[defect.damage](canvas, box, _severity(defect), Random(defect.seed))


def _severity(defect: Defect) -> float:
    return 1 - defect.rating / SLIGHTEST


def _cracks(canvas: Canvas, box: Box, severity: float, rng: Random) -> None:
    ends = (
        [(box.x0, box.y0), (box.x1, box.y1)] if rng.random() < 0.5 else [(box.x1, box.y0), (box.x0, box.y1)]
    )
    main, width = _jagged(ends, box, rng), 0.005 + 0.024 * severity**2
    paths = [(main, width)]
    for _ in range(2 + round(6 * severity)):
        branch = _jagged([rng.choice(main[4:-4]), _within(box, rng, 1)], box, rng)
        paths.append((branch, 0.002 + width * 0.25))
    for path, thickness in paths:
        canvas.line([(x + 0.003, y + 0.003) for x, y in path], (205, 203, 196), thickness)  # the lit lip
    for path, thickness in paths:
        for step in pairwise(path):
            canvas.line(step, DARK, thickness * rng.uniform(0.6, 1.3))


def _rust(canvas: Canvas, box: Box, severity: float, rng: Random) -> None:
    size = box.x1 - box.x0
    for _ in range(14):
        x, y = rng.uniform(box.x0 + size / 10, box.x1 - size / 10), rng.uniform(box.y0 + 0.03, box.y1 - 0.05)
        reach = size * rng.uniform(0.09, 0.22)
        for _ in range(3):  # where rain has carried it down
            left, width = x + reach * rng.uniform(-0.5, 0.5), rng.uniform(0.006, 0.02)
            run = [(left, y), (left + width, y), (left + width / 2, min(y + 0.25, box.y1 + 0.02))]
            canvas.shape(run, (168, 112, 66), 12, soft=2)
        canvas.stain(ragged(rng, (x, y), reach * 1.2, reach, 0.5), (170, 104, 52), 16)
        canvas.stain(ragged(rng, (x, y), reach, reach * 0.8, 0.5), rng.choice(RUSTS), 16)
    for _ in range(220):
        spot = rng.uniform(box.x0, box.x1), rng.uniform(box.y0, box.y1)
        canvas.disc(spot, rng.uniform(0.0008, 0.0035), rng.choice(RUSTS))
    for _ in range(round(10 * severity) - 5):  # eaten through
        reach = size * 0.1 * severity
        canvas.shape(ragged(rng, _within(box, rng, 0.5), reach, reach, 0.6), DARK, 4)


def _spalling(canvas: Canvas, box: Box, severity: float, rng: Random) -> None:
    _hollow(canvas, box, (128, 118, 104), severity, rng)
    bars, (left, right) = 1 + round(4 * severity), (box.x0, box.x1)
    for bar in range(bars):
        y = box.y0 + (box.y1 - box.y0) * (0.2 + 0.6 * (bar + 0.5) / bars)
        inset, sag = (right - left) * rng.uniform(0.14, 0.22), rng.uniform(-0.03, 0.03) * severity
        path = [(left + inset, y), (box.centre.x, y + sag), (right - inset, y)]
        canvas.line(path, (52, 32, 24), 0.016)
        canvas.line([(x, level - 0.003) for x, level in path], (104, 62, 42), 0.008)


def _potholes(canvas: Canvas, box: Box, severity: float, rng: Random) -> None:
    _hollow(canvas, box, (66, 58, 50), severity, rng)


def _hollow(canvas: Canvas, box: Box, floor: Colour, severity: float, rng: Random) -> None:
    """A broken rim, the shadow under it, and loose stones."""
    rim = _blotch(box, 1.08, rng)
    centre = box.centre

    def inner(share: float, drop: float) -> list[Spot]:
        return [(centre.x + (x - centre.x) * share, centre.y + (y - centre.y) * share + drop) for x, y in rim]

    canvas.shape(rim, shaded(floor, 1.7), 34)
    canvas.shape(inner(0.92, 0), shaded(floor, 0.25), 10)
    canvas.shape(inner(0.8, (box.y1 - box.y0) * 0.06), floor, 36, soft=2)
    for _ in range(90):
        (x, y), radius = _within(box, rng, 0.6), rng.uniform(0.002, 0.008)
        canvas.disc((x + 0.002, y + 0.003), radius, shaded(floor, 0.4))
        canvas.disc((x, y), radius, shaded(floor, rng.uniform(0.8, 1.7)))
    if severity > 0.6:
        canvas.shape(inner(0.65 * severity**2, 0), DARK, 4, soft=2)


def _blotch(box: Box, share: float, rng: Random) -> list[Spot]:
    across, down = (box.x1 - box.x0) / 2 * share, (box.y1 - box.y0) / 2 * share
    return ragged(rng, (box.centre.x, box.centre.y), across, down)


def _within(box: Box, rng: Random, share: float) -> Spot:
    across, down = (rng.triangular(-share, share) / 2 for _ in range(2))
    return box.centre.x + across * (box.x1 - box.x0), box.centre.y + down * (box.y1 - box.y0)


def _jagged(ends: Sequence[Spot], box: Box, rng: Random) -> list[Spot]:
    path = list(ends)
    for _ in range(5):
        finer = path[:1]
        for (x0, y0), (x1, y1) in pairwise(path):
            bend = rng.uniform(-0.24, 0.24)
            finer += [((x0 + x1) / 2 + bend * (y1 - y0), (y0 + y1) / 2 - bend * (x1 - x0)), (x1, y1)]
        path = finer
    return [(min(max(x, box.x0), box.x1), min(max(y, box.y0), box.y1)) for x, y in path]


PAINTERS: dict[Damage, Callable[[Canvas, Box, float, Random], None]] = {
    "cracks": _cracks,
    "spalling": _spalling,
    "rust": _rust,
    "potholes": _potholes,
}
