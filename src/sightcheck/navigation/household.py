"""Common knowledge of homes: what things are called, and which share a room."""

import re
from functools import lru_cache

ROOMS = {
    "bedroom": {"bed", "wardrobe", "dresser", "nightstand", "pillow"},
    "bathroom": {"toilet", "sink", "bathtub", "shower", "towel"},
    "kitchen": {"fridge", "stove", "sink", "microwave", "dishwasher"},
    "living room": {"sofa", "fireplace"},
}
# A detector is asked for these as well, so that a sofa need not be called the bed that is sought.
COMMON = ("bed", "sofa", "chair", "table", "toilet", "sink", "television", "plant", "fridge")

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


@lru_cache(maxsize=4096)
def rooms_of(name: str) -> frozenset[str]:
    """Empty for what may stand anywhere."""
    return frozenset(room for room, things in ROOMS.items() if any(same_thing(name, t) for t in things))


def room_fit(room: str | None, labels: list[str]) -> int:
    """Above 0 if most of the telling objects belong in that room, and below 0 if most belong in others."""
    telling = [rooms for label in labels if room and (rooms := rooms_of(label))]
    return sum(1 if any(same_thing(room or "", each) for each in rooms) else -1 for rooms in telling)
