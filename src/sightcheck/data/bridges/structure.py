"""A bridge's elements and their defects: the truth that pictures and questions are made from."""

from dataclasses import dataclass
from random import Random
from typing import Literal

Kind = Literal["pier", "bearing", "beam", "deck"]
Damage = Literal["cracks", "spalling", "rust", "potholes"]
Colour = tuple[int, int, int]

DAMAGES: dict[Kind, tuple[Damage, ...]] = {
    "pier": ("spalling", "cracks"),
    "bearing": ("rust", "cracks"),
    "beam": ("rust", "cracks"),
    "deck": ("cracks", "potholes"),
}
SPANS = (3, 4)
NEW, WEATHERED, SLIGHTEST = 9, 8, 7  # NBI ratings: a defect rates from 7 down to 0
PAINTS: tuple[Colour, ...] = ((112, 142, 120), (104, 128, 156), (135, 146, 156), (104, 140, 144))


@dataclass(frozen=True, slots=True)
class Defect:
    damage: Damage
    rating: int
    seed: float  # gives it the same outline in every view


@dataclass(frozen=True, slots=True)
class Element:
    kind: Kind
    number: int
    sides: tuple[Defect | None, ...]  # what each of its two sides has
    weathered: bool

    @property
    def name(self) -> str:
        return f"{self.kind.title()} {self.number}"

    @property
    def defects(self) -> list[Defect]:
        return [defect for defect in self.sides if defect]

    @property
    def rating(self) -> int:
        return min((defect.rating for defect in self.defects), default=WEATHERED if self.weathered else NEW)


@dataclass(frozen=True, slots=True)
class Structure:
    spans: int
    paint: Colour
    concrete: Colour
    elements: tuple[Element, ...]


def build_structure(rng: Random) -> Structure:
    """Each span has a beam and a deck, and each pier a bearing. Ten sides have a defect."""
    spans = rng.choice(SPANS)
    places = [
        (kind, number)
        for kind in DAMAGES
        for number in range(1, spans + (kind in ("beam", "deck")))  # one pier fewer than spans
    ]
    counts = [2, 2, 2, 1, 1, 1, 1] + [0] * (len(places) - 7)
    rng.shuffle(counts)
    # Dealt, not drawn, so that every structure spans the scale.
    ratings = [*range(SLIGHTEST + 1), rng.randint(3, 6), rng.randint(3, 6)]
    rng.shuffle(ratings)
    elements = []
    for (kind, number), count in zip(places, counts, strict=True):
        defects = [Defect(damage, ratings.pop(), rng.random()) for damage in rng.sample(DAMAGES[kind], count)]
        sides = rng.sample([*defects, None, None][:2], 2)
        elements.append(Element(kind, number, tuple(sides), weathered=count > 0 or rng.random() < 0.5))
    grey = rng.randint(165, 195)
    return Structure(spans, rng.choice(PAINTS), (grey + 4, grey, grey - rng.randint(4, 14)), tuple(elements))
