"""What each kind of furniture looks like."""

from typing import NamedTuple

from sightcheck.navigation.houses.solids import Colour

COLOURS: dict[str, Colour] = {
    "white": (238, 238, 234),
    "grey": (138, 142, 148),
    "black": (34, 34, 38),
    "brown": (128, 84, 48),
    "red": (180, 48, 44),
    "orange": (226, 132, 46),
    "yellow": (228, 198, 72),
    "green": (58, 134, 66),
    "blue": (56, 94, 172),
    "purple": (122, 72, 150),
}
FABRIC = ("blue", "red", "green", "grey", "yellow", "purple", "orange")
WOOD = ("brown", "brown", "white", "black", "grey")
STEEL = ("white", "grey")
Span = tuple[float, float]


class Part(NamedTuple):
    """In shares of the whole: across and from back to front, -0.5 to 0.5; upwards, 0 to 1."""

    across: Span
    up: Span
    front: Span
    colour: str | None = None  # None is the piece's own
    taper: Span | None = None  # makes it round, with these widths at its foot and top


class Design(NamedTuple):
    size: tuple[float, float, float]  # width, height, depth
    colours: tuple[str, ...]
    parts: tuple[Part, ...]


ALL = (-0.5, 0.5)


def _pair(part: Part) -> tuple[Part, Part]:
    return part, part._replace(across=(-part.across[1], -part.across[0]))


def _legs(thickness: float, height: float, colour: str | None = None) -> tuple[Part, ...]:
    ends = ((-0.48, thickness - 0.48), (0.48 - thickness, 0.48))
    return tuple(Part(across, (0, height), front, colour) for across in ends for front in ends)


def _shelf(level: int) -> tuple[Part, ...]:
    low = 0.03 + 0.24 * level
    books = [
        Part((left, left + 0.15), (low, low + 0.13 + 0.02 * ((at + level) % 3)), (-0.4, 0.4), colour)
        for at, colour in enumerate((FABRIC * 2)[2 * level : 2 * level + 5])
        for left in [-0.44 + 0.17 * at]
    ]
    return Part((-0.46, 0.46), (low - 0.03, low), ALL), *books


def _tap(low: float, high: float) -> tuple[Part, Part]:
    across = (-0.025, 0.025)
    return Part(across, (low, high), (-0.48, -0.42), "grey"), Part(
        across, (high - 0.04, high), (-0.42, -0.15), "grey"
    )


BED = (
    Part(ALL, (0, 0.3), (-0.46, 0.5), "brown"),
    Part(ALL, (0, 1), (-0.5, -0.46), "brown"),
    Part((-0.48, 0.48), (0.3, 0.5), (-0.46, -0.18), "white"),
    Part((-0.49, 0.49), (0.3, 0.54), (-0.18, 0.49)),
    *_pair(Part((0.05, 0.42), (0.5, 0.65), (-0.45, -0.27), "white")),
)
SOFA = (
    Part((-0.4, 0.4), (0, 0.33), (-0.3, 0.46)),
    Part((-0.4, 0.4), (0, 0.9), (-0.5, -0.3)),
    *_pair(Part((0.4, 0.5), (0, 0.72), ALL)),
    *_pair(Part((0.01, 0.39), (0.35, 0.52), (-0.3, 0.5))),
    *_pair(Part((0.01, 0.39), (0.54, 1), (-0.3, -0.12))),
)
CHAIR = (
    *_legs(0.1, 0.44, "brown"),
    Part(ALL, (0.44, 0.52), ALL),
    *_pair(Part((0.38, 0.48), (0.52, 0.68), (-0.5, -0.4), "brown")),
    Part(ALL, (0.68, 1), (-0.5, -0.38)),
)
TABLE = (*_legs(0.07, 0.82), Part((-0.46, 0.46), (0.82, 0.93), (-0.46, 0.46)), Part(ALL, (0.93, 1), ALL))
TOILET = (
    Part(ALL, (0.45, 1), (-0.5, -0.22)),
    Part((-0.3, 0.3), (0, 0.45), (-0.5, -0.1)),
    Part(ALL, (0, 0.5), (-0.28, 0.5), taper=(0.55, 0.95)),
    Part(ALL, (0.5, 0.55), (-0.28, 0.5), taper=(1, 1)),
    Part(ALL, (0.55, 0.56), (-0.28, 0.5), "grey", (0.62, 0.62)),
    Part((0.2, 0.4), (0.88, 0.92), (-0.22, -0.19), "grey"),
)
SINK = (
    Part((-0.18, 0.18), (0, 0.6), (-0.35, 0.15), taper=(1, 0.7)),
    Part(ALL, (0.6, 0.77), ALL, taper=(0.5, 1)),
    Part(ALL, (0.77, 0.78), ALL, "grey", (0.75, 0.75)),
    *_tap(0.7, 1),
)
BATHTUB = (
    Part((-0.45, 0.45), (0, 0.55), (-0.4, 0.4), "blue"),
    *_pair(Part((0.45, 0.5), (0, 0.7), ALL)),
    Part((-0.45, 0.45), (0, 0.7), (-0.5, -0.4)),
    Part((-0.45, 0.45), (0, 0.7), (0.4, 0.5)),
    *_tap(0.7, 1),
)
TELEVISION = (
    Part(ALL, (0, 0.36), ALL, "brown"),
    Part((-0.06, 0.06), (0.36, 0.44), (-0.15, 0.1), "black"),
    Part((-0.47, 0.47), (0.44, 1), (-0.1, 0.05), "black"),
    Part((-0.43, 0.43), (0.48, 0.96), (0.05, 0.07), "blue"),
)
PLANT = (
    Part((-0.33, 0.33), (0, 0.28), (-0.33, 0.33), "orange", (0.65, 1)),
    Part((-0.04, 0.04), (0.28, 0.45), (-0.04, 0.04), "brown"),
    Part(ALL, (0.4, 0.56), ALL, taper=(0.3, 1)),
    Part(ALL, (0.56, 0.76), ALL, taper=(1, 0.35)),
    Part(ALL, (0.72, 1), ALL, taper=(0.75, 0.05)),
)
FRIDGE = (
    Part((-0.49, 0.49), (0, 0.99), (-0.5, 0.38)),
    Part((-0.48, 0.48), (0, 0.98), (0.38, 0.39), "black"),
    Part(ALL, (0.03, 0.38), (0.39, 0.45)),
    Part(ALL, (0.395, 1), (0.39, 0.45)),
    Part((0.35, 0.41), (0.2, 0.35), (0.45, 0.5), "black"),
    Part((0.35, 0.41), (0.43, 0.68), (0.45, 0.5), "black"),
)
STOVE = (
    Part(ALL, (0, 0.8), (-0.5, 0.45)),
    Part(ALL, (0.8, 1), (-0.5, -0.42)),
    Part((-0.38, 0.38), (0.15, 0.55), (0.45, 0.47), "black"),
    Part((-0.4, 0.4), (0.59, 0.62), (0.45, 0.5), "black"),
    *_pair(Part((0.1, 0.18), (0.69, 0.74), (0.45, 0.5), "red")),
    *_pair(Part((0.28, 0.36), (0.69, 0.74), (0.45, 0.5), "black")),
    *_pair(Part((0.08, 0.4), (0.8, 0.82), (0.06, 0.38), "black", (1, 1))),
    *_pair(Part((0.08, 0.4), (0.8, 0.82), (-0.36, -0.04), "black", (1, 1))),
)
WARDROBE = (
    Part(ALL, (0, 1), (-0.5, 0.4)),
    Part((-0.48, 0.48), (0.04, 0.98), (0.4, 0.41), "black"),
    *_pair(Part((0.01, 0.47), (0.05, 0.97), (0.41, 0.45))),
    *_pair(Part((0.05, 0.08), (0.44, 0.56), (0.45, 0.5), "yellow")),
)
BOOKSHELF = (
    *_pair(Part((0.46, 0.5), (0, 1), ALL)),
    Part((-0.46, 0.46), (0, 0.97), (-0.5, -0.42)),
    Part((-0.46, 0.46), (0.97, 1), ALL),
    *(part for level in range(4) for part in _shelf(level)),
)
LAMP = (
    Part(ALL, (0, 0.16), ALL, "black", (0.8, 0.2)),
    Part((-0.06, 0.06), (0.16, 0.74), (-0.06, 0.06), "black"),
    Part(ALL, (0.74, 1), ALL, taper=(1, 0.55)),
)

CATALOGUE = {
    "bed": Design((1.5, 1.0, 2.0), FABRIC, BED),
    "sofa": Design((1.9, 0.85, 0.85), FABRIC, SOFA),
    "chair": Design((0.48, 0.92, 0.48), (*FABRIC, "brown", "black"), CHAIR),
    "table": Design((1.3, 0.74, 0.8), WOOD, TABLE),
    "toilet": Design((0.44, 0.8, 0.7), ("white",), TOILET),
    "sink": Design((0.62, 1.0, 0.5), ("white",), SINK),
    "bathtub": Design((1.6, 0.8, 0.75), ("white",), BATHTUB),
    "television": Design((1.15, 1.2, 0.4), ("black",), TELEVISION),
    "plant": Design((0.6, 1.15, 0.6), ("green",), PLANT),
    "fridge": Design((0.72, 1.75, 0.68), STEEL, FRIDGE),
    "stove": Design((0.65, 1.0, 0.62), STEEL, STOVE),
    "wardrobe": Design((1.2, 1.85, 0.6), ("brown", "brown", "white", "blue", "green"), WARDROBE),
    "bookshelf": Design((0.95, 1.7, 0.34), WOOD, BOOKSHELF),
    "lamp": Design((0.45, 1.45, 0.45), ("yellow", "white", "red", "orange"), LAMP),
}
