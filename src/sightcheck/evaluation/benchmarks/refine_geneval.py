"""GenEval's rules: which objects a picture holds, how many, of what colour, and where."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from sightcheck.core.errors import InputError
from sightcheck.core.reading.values import brief, number, words
from sightcheck.core.regions import Box, in_pixels
from sightcheck.data.claims.nouns import plural, singular, with_article

THRESHOLD, COUNTING_THRESHOLD = 0.3, 0.9
MOST_OF_A_CLASS = 16
POSITION_MARGIN = 0.1  # of the two boxes' sizes together
RELATIONS = {"left of": (0, -1), "right of": (0, 1), "above": (1, -1), "below": (1, 1)}  # axis and sign
COLOURS = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "black", "white")
HUES = {15: "red", 42: "orange", 70: "yellow", 170: "green", 255: "blue", 305: "purple", 345: "pink"}  # up to
COCO_NAMES = {"computer mouse": "mouse", "computer keyboard": "keyboard", "tv remote": "remote"}


@dataclass(frozen=True, slots=True)
class Clause:
    name: str
    count: int  # at least
    colour: str | None = None
    relation: str | None = None
    landmark: int = 0  # an earlier clause

    @property
    def coco_name(self) -> str:
        return COCO_NAMES.get(self.name, self.name)


@dataclass(frozen=True, slots=True)
class Found:
    name: str  # COCO's
    confidence: float
    box: Sequence[int]  # in pixels, since directions depend on the picture's shape
    colour: str


@dataclass(frozen=True, slots=True)
class Rules:
    include: tuple[Clause, ...]
    exclude: tuple[Clause, ...]
    threshold: float

    def faults(self, objects: Sequence[Found]) -> list[str]:
        """Colour and position are asked only of the surest objects, as many as a clause wants."""
        sure = sorted((o for o in objects if o.confidence > self.threshold), key=lambda o: -o.confidence)

        def matching(clause: Clause) -> list[Found]:
            return [each for each in sure if each.name == clause.coco_name][:MOST_OF_A_CLASS]

        faults, chosen = [], [matching(clause)[: clause.count] for clause in self.include]
        for clause, own in zip(self.include, chosen, strict=True):
            if len(own) < clause.count:
                faults.append(f"{clause.name}: {len(own)} found, and {clause.count} wanted.")
            elif clause.colour and (others := {each.colour for each in own} - {clause.colour}):
                faults.append(f"{clause.name}: {min(others)}, and not {clause.colour}.")
            elif clause.relation and not all(
                _lies(each, clause.relation, landmark) for each in own for landmark in chosen[clause.landmark]
            ):
                faults.append(
                    f"{clause.name}: not {clause.relation} the {self.include[clause.landmark].name}."
                )
        return faults + [
            f"{clause.name}: {found} found, and fewer than {clause.count} wanted."
            for clause in self.exclude
            if (found := len(matching(clause))) >= clause.count
        ]

    def questions(self) -> tuple[str, ...]:
        """The same rules for a judge. A right picture gets a yes to each."""
        asked = []
        for clause in self.include:
            noun = singular(clause.name) if clause.count == 1 else plural(clause.name)
            thing = f"{clause.colour} {noun}" if clause.colour else noun
            things = with_article(thing) if clause.count == 1 else f"at least {clause.count} {thing}"
            asked.append(f"Does the picture show {things}?")
            if clause.relation:
                asked.append(
                    f"Is the {clause.name} {clause.relation} the {self.include[clause.landmark].name}?"
                )
        limits = (f"Does the picture show fewer than {c.count} {plural(c.name)}?" for c in self.exclude)
        return (*asked, *limits)


def read_rules(row: dict[str, Any], tag: str, place: str) -> Rules:
    include, exclude = (_clauses(row.get(key) or [], f"{place}: {key}") for key in ("include", "exclude"))
    if not include and not exclude:
        raise InputError(f"{place}: no `include` rules, so any picture would be right.")
    return Rules(include, exclude, COUNTING_THRESHOLD if tag == "counting" else THRESHOLD)


def colour_in(picture: Image.Image, box: Box) -> str:
    """The commonest colour in the middle of the box, which holds little background. Grey is none of them."""
    x0, y0, x1, y1 = in_pixels(box, picture.size)
    dx, dy = (x1 - x0) // 5, (y1 - y0) // 5
    middle = picture.crop((x0 + dx, y0 + dy, max(x1 - dx, x0 + dx + 1), max(y1 - dy, y0 + dy + 1)))
    pixels = np.asarray(middle.resize((48, 48), Image.Resampling.NEAREST).convert("HSV")).reshape(-1, 3) / 255
    hue, saturation, value = pixels.T
    by_hue = np.array([*HUES.values(), "red"])[np.searchsorted(list(HUES), hue * 360)]
    warm = np.isin(by_hue, ["red", "orange"])
    conditions = {
        "black": (value < 0.18) | (saturation < 0.2) & (value < 0.35),
        "white": (saturation < 0.15) & (value > 0.65),
        "grey": saturation < 0.15,
        "green": (by_hue == "yellow") & (hue > 55 / 360) & (value < 0.65),  # olive
        "brown": (by_hue == "orange") & ((value < 0.65) | (saturation < 0.45)),
        "pink": warm & (saturation < 0.45) & (value > 0.65),
    }
    names = np.select(list(conditions.values()), list(conditions), by_hue).tolist()
    commonest = max(COLOURS, key=names.count)
    return commonest if commonest in names else "grey"


def _lies(thing: Found, relation: str, landmark: Found) -> bool:
    axis, sign = RELATIONS[relation]
    (own, other) = np.reshape([thing.box, landmark.box], (2, 2, 2))
    offset, sizes = own.mean(axis=0) - other.mean(axis=0), own[1] - own[0] + other[1] - other[0]
    return bool(sign * offset[axis] - POSITION_MARGIN * sizes[axis] > math.hypot(*offset) / 2)


def _clauses(rows: object, what: str) -> tuple[Clause, ...]:
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise InputError(f'{what} is {brief(rows)}. It should be a list of {{"class": ..., "count": ...}}.')
    return tuple(_clause(row, at, f"{what}, rule {at + 1}") for at, row in enumerate(rows))


def _clause(row: dict[str, Any], earlier: int, what: str) -> Clause:
    name, count = (
        words(row.get("class"), f"{what}: class").lower(),
        number(row.get("count"), f"{what}: count"),
    )
    if count < 1 or not count.is_integer():
        raise InputError(f"{what}: count is {brief(row['count'])}. Give a whole number from 1.")
    colour = None if row.get("color") is None else words(row["color"], f"{what}: color").lower()
    if colour and colour not in COLOURS:
        raise InputError(f"{what}: color is {brief(colour)}. GenEval's are {', '.join(COLOURS)}.")
    match row.get("position"):
        case None:
            return Clause(name, int(count), colour)
        case [str(relation), landmark] if relation in RELATIONS and landmark in range(earlier):
            return Clause(name, int(count), colour, relation, int(landmark))
    raise InputError(
        f"{what}: position is {brief(row['position'])}. Give one of {', '.join(RELATIONS)}, "
        'and an earlier rule\'s number from 0, such as ["left of", 0].'
    )
