"""Common knowledge of homes: what things are called, and which share a room."""

import re
from functools import lru_cache
from typing import NamedTuple

ROOMS = {
    "bedroom": {"bed", "wardrobe", "dresser", "nightstand", "pillow"},
    "bathroom": {"toilet", "sink", "bathtub", "shower", "towel"},
    "kitchen": {"fridge", "stove", "sink", "microwave", "dishwasher"},
    "living room": {"sofa", "fireplace"},
}
# A detector is asked for these as well, so that a sofa need not be called the bed that is sought.
COMMON = ("bed", "sofa", "chair", "table", "toilet", "sink", "television", "plant", "fridge")


class Size(NamedTuple):
    """In metres. The bounds are loose: they are to hold for nearly every piece of the kind."""

    tallest: float
    shortest: float  # of its longer side on the floor
    longest: float
    widest: float  # of its shorter side


SIZES = {
    "bathtub": Size(1.1, 1.2, 2.2, 2.0),
    "bed": Size(2.4, 1.3, 2.6, 2.4),
    "bookshelf": Size(2.8, 0.3, 5.0, 0.6),
    "chair": Size(1.5, 0.3, 1.2, 1.2),
    "fridge": Size(2.2, 0.4, 1.3, 1.0),
    "lamp": Size(2.3, 0.0, 1.0, 1.0),
    "plant": Size(3.0, 0.0, 1.5, 1.5),
    "sink": Size(1.4, 0.3, 2.0, 0.75),
    "sofa": Size(1.2, 1.2, 5.0, 3.5),
    "stove": Size(1.4, 0.3, 1.3, 0.9),
    "table": Size(1.2, 0.3, 4.0, 2.0),
    "television": Size(1.9, 0.3, 2.2, 0.65),  # with its stand
    "toilet": Size(1.2, 0.3, 0.9, 0.7),
    "wardrobe": Size(2.8, 0.5, 5.0, 0.8),
}

_SYNONYMS = {
    "couch": "sofa",
    "tv monitor": "television",
    "tv": "television",
    "refrigerator": "fridge",
    "oven": "stove",
    "cooker": "stove",
    "tub": "bathtub",
    "bookcase": "bookshelf",
    "armchair": "chair",
    "houseplant": "plant",
}
_SYNONYM = re.compile(rf"\b(?:{'|'.join(_SYNONYMS)})$")


@lru_cache(maxsize=4096)
def _words(name: str) -> tuple[str, ...]:
    plain = re.sub(r"(?<=\w\w[^s\W])s$", "", " ".join(re.findall(r"[^\W_]+", name.lower())))
    return tuple(_SYNONYM.sub(lambda found: _SYNONYMS[found[0]], plain).split())


def is_a(name: str, kind: str) -> bool:
    """English puts the noun last: a "red couch" is a "sofa", and a "table lamp" is no "table"."""
    noun = _words(kind)
    return bool(noun) and _words(name)[-len(noun) :] == noun


def same_thing(a: str, b: str) -> bool:
    return is_a(a, b) or is_a(b, a)


def names_for(name: str) -> list[str]:
    """With its synonyms, since a detector may know a "fridge" and not a "refrigerator"."""
    plain = " ".join(_words(name))
    others = [word for word, meant in _SYNONYMS.items() if meant == plain]
    return list(dict.fromkeys([name, plain, *others])) if others else [name]


@lru_cache(maxsize=4096)
def rooms_of(name: str) -> frozenset[str]:
    """Empty for what may stand anywhere."""
    return frozenset(room for room, things in ROOMS.items() if any(same_thing(name, t) for t in things))


def size_of(name: str) -> Size | None:
    """Only of the plain noun, since a dog bed or a toy chair has a size of its own."""
    return SIZES.get(" ".join(_words(name)))


def out_of_place(name: str, company: set[str]) -> bool:
    """Other rooms may share an open plan, but a bathroom is shut off. One label alone may be wrong."""
    rooms, fit = rooms_of(name), room_fit("bathroom", list(company))
    return fit <= -2 if rooms == {"bathroom"} else bool(rooms) and "bathroom" not in rooms and fit >= 2


def room_fit(room: str | None, labels: list[str]) -> int:
    """Above 0 if most of the telling objects belong in that room, and below 0 if most belong in others."""
    telling = [rooms for label in labels if room and (rooms := rooms_of(label))]
    return sum(1 if any(same_thing(room or "", each) for each in rooms) else -1 for rooms in telling)
