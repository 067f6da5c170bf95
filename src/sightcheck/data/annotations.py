"""What readers give to the sample makers."""

from dataclasses import dataclass, field
from pathlib import Path

from sightcheck.core.reading.text import Problem
from sightcheck.core.regions import Box

Polygon = tuple[tuple[float, float], ...]


@dataclass(frozen=True, slots=True)
class Thing:
    """A labelled object, in fractions of the upright photo."""

    name: str  # the class, as the labels spell it
    box: Box
    outline: tuple[Polygon, ...] = ()
    colour: str | None = None  # only where the labels state it
    doubtful: bool = False  # a crowd, or marked difficult: it is there, but no claim may rest on it


@dataclass(frozen=True, slots=True)
class Photo:
    path: Path
    things: tuple[Thing, ...]


@dataclass(frozen=True, slots=True)
class GivenClaim:
    """A row that a user wrote."""

    pictures: tuple[Path, ...]
    claim: str
    label: bool
    boxes: tuple[Box, ...]
    place: str  # such as "claims.csv, line 7"
    group: str | None = None  # the user's own grouping, which splits must respect
    kind: str | None = None
    explanation: str = ""  # of a false claim


@dataclass(slots=True)
class Source:
    name: str
    format: str
    classes: tuple[str, ...] = ()
    photos: list[Photo] = field(default_factory=list)
    claims: list[GivenClaim] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)  # one for each photo or row left out
