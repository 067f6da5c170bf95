"""The whole bridge from afar, and the photos of a site visit that show no element."""

from collections.abc import Callable

from sightcheck.data.bridges.canvas import Canvas, ragged, shaded
from sightcheck.data.bridges.structure import Structure

SKY, LEAVES, WATER, ASPHALT = (165, 200, 235), (62, 104, 50), (72, 112, 135), (104, 104, 108)
WHITE, BLACK = (245, 245, 240), (18, 18, 18)
LOW, HIGH = -0.3, 1.3  # past the edges of any view
SIGNS = ("SPEED\nLIMIT\n  35", "ROAD\nWORK", "  ONE\n LANE", "   NO\nFISHING")


def landscape(canvas: Canvas, horizon: float, river: bool = True) -> None:
    rng = canvas.rng
    canvas.slab(LOW, LOW, HIGH, horizon, SKY, 4)
    for _ in range(2):
        canvas.shape(ragged(rng, (rng.random(), rng.uniform(0, horizon / 2)), 0.2, 0.06), WHITE, 4, soft=6)
    for tree in range(9):
        crown = ragged(rng, (tree * 0.15 - 0.1, horizon), 0.13, rng.uniform(0.1, 0.22))
        canvas.shape(crown, shaded(LEAVES, rng.uniform(0.7, 1.2)), 22)
    canvas.slab(LOW, horizon, HIGH, HIGH, shaded(LEAVES, 1.4), 16)
    if river:
        canvas.slab(LOW, horizon + 0.06, HIGH, HIGH, WATER, 8)
        for _ in range(70):
            x, y = rng.random(), rng.uniform(horizon + 0.08, 1.1)
            canvas.line(
                [(x, y), (x + rng.uniform(0.02, 0.1), y)], shaded(WATER, rng.uniform(0.8, 1.5)), 0.003
            )


def overview(canvas: Canvas, structure: Structure) -> None:
    """From too far away to show a defect or a mark."""
    landscape(canvas, 0.58)
    level, concrete = canvas.rng.uniform(0.36, 0.46), structure.concrete
    for pier in range(structure.spans + 1):
        x = 0.02 + 0.96 * pier / structure.spans
        half = 0.025 if 0 < pier < structure.spans else 0.07  # an abutment at each end
        canvas.slab(x - half, level + 0.09, x + half, 0.82, concrete, 10)
        canvas.slab(x - half - 0.02, level + 0.085, x + half + 0.02, level + 0.12, shaded(concrete, 0.9), 8)
        canvas.slab(x - 0.015, level + 0.07, x + 0.015, level + 0.085, BLACK, 2)
    canvas.slab(LOW, level + 0.02, HIGH, level + 0.07, structure.paint, 6)
    canvas.slab(LOW, level, HIGH, level + 0.02, concrete, 8)
    for post in range(-8, 42):
        canvas.line([(post * 0.03, level), (post * 0.03, level - 0.045)], (70, 70, 74), 0.003)
    canvas.line([(LOW, level - 0.045), (HIGH, level - 0.045)], (70, 70, 74), 0.005)


def _river(canvas: Canvas) -> None:
    landscape(canvas, canvas.rng.uniform(0.3, 0.5))


def _sign(canvas: Canvas) -> None:
    landscape(canvas, 0.65, river=False)
    canvas.slab(0.485, 0.5, 0.515, 0.95, (120, 122, 126), 5)
    canvas.slab(0.31, 0.1, 0.69, 0.64, BLACK, 0)
    canvas.slab(0.32, 0.115, 0.68, 0.625, canvas.rng.choice([WHITE, (245, 205, 40)]), 3)
    canvas.write((0.5, 0.37), canvas.rng.choice(SIGNS), 0.085, BLACK)


def _truck(canvas: Canvas) -> None:
    landscape(canvas, 0.5, river=False)
    canvas.slab(LOW, 0.68, HIGH, HIGH, ASPHALT, 12)
    body = [(0.12, 0.76), (0.12, 0.56), (0.48, 0.56), (0.48, 0.4), (0.66, 0.4), (0.74, 0.56), (0.88, 0.6)]
    canvas.shape([*body, (0.88, 0.76)], canvas.rng.choice([WHITE, (190, 40, 36), (235, 190, 40)]), 3)
    canvas.shape([(0.52, 0.55), (0.52, 0.43), (0.645, 0.43), (0.705, 0.55)], (50, 70, 90), 5)
    for x in (0.27, 0.74):
        canvas.disc((x, 0.77), 0.07, BLACK)
        canvas.disc((x, 0.77), 0.035, (170, 170, 175))


def _boulders(canvas: Canvas) -> None:
    landscape(canvas, 0.3)
    for stone in range(24):
        spot = canvas.rng.random(), 0.6 + stone / 55
        canvas.shape(
            ragged(canvas.rng, spot, 0.12, 0.1, 0.2), shaded((140, 135, 126), 0.6 + stone % 5 / 7), 16
        )


SURROUNDINGS: dict[str, Callable[[Canvas], None]] = {
    "river": _river,
    "sign": _sign,
    "truck": _truck,
    "boulders": _boulders,
}
