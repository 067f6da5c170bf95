"""What readers give to the sample makers."""

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from sightcheck.core.reading.text import Problem
from sightcheck.core.regions import Box


@dataclass(frozen=True, slots=True)
class Polygon:
    """Its corners, packed: as tuples they would take 7 times the memory, and most of a build's."""

    numbers: "array[float]"  # x, y, x, y and so on

    @classmethod
    def of(cls, corners: Iterable[tuple[float, float]]) -> "Polygon":
        return cls(array("d", list(chain.from_iterable(corners))))

    def __len__(self) -> int:
        return len(self.numbers) // 2

    def __iter__(self) -> Iterator[tuple[float, float]]:
        return zip(self.numbers[::2], self.numbers[1::2], strict=False)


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
