"""What a detection format says about a photo, before it is checked against the picture."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from sightcheck.core.errors import InputError
from sightcheck.core.reading.text import Problem
from sightcheck.core.reading.values import number
from sightcheck.data.annotations import Polygon
from sightcheck.data.readers.frames import Size
from sightcheck.data.readers.shapes import Corners, around_rectangle

_NO_COLOUR = frozenset({"none", "other", "undefined", "unknown", "unspecified"})


@dataclass(frozen=True, slots=True)
class Mark:
    """One object, in the coordinates of its file."""

    place: str
    name: str
    corners: Corners
    outline: tuple[Polygon, ...] = ()
    colour: str | None = None
    doubtful: bool = False
    extent: Size | None = None  # the coordinates of the picture's far corner, where they are not pixels
    overhangs: bool = False  # a turned or round shape, which tools let reach past the picture's edge


@dataclass(slots=True)
class Sheet:
    """What one file says about one photo."""

    place: str
    picture: Path | None = None
    stated_size: Size | None = None
    shown_upright: bool = False  # even where the stated size is that of the pixels as stored
    tool: str | None = None  # that wrote the file, where it has ways of its own
    marks: list[Mark] = field(default_factory=list)
    problem: Problem | None = None

    def state_size(self, width: object, height: object) -> None:
        """Tools that could not open the picture write a size of 0, or none."""
        size = number(width or 0, "the width"), number(height or 0, "the height")
        self.stated_size = size if min(size) > 0 else None

    def set_aside(self, place: str, cause: str) -> None:
        self.problem = self.problem or Problem(place, cause)

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """Bad input inside this block sets the photo aside."""
        try:
            yield
        except InputError as error:
            self.set_aside(place, str(error).removeprefix(f"{place}: "))


def stated_colour(attributes: Mapping[str, object]) -> str | None:
    """A colour in words. A code such as #ff0000 is how a tool paints the box, not the object's colour."""
    for key, value in attributes.items():
        if key.casefold() in ("color", "colour") and isinstance(value, str):
            word = value.strip().casefold()
            return word if word.replace(" ", "").isalpha() and word not in _NO_COLOUR else None
    return None


def turned(mark: Mark, rotation: object) -> Mark:
    """In every format, CVAT gives a turned box as it was before the turn about its centre."""
    x0, y0, x1, y1 = mark.corners
    if not rotation or mark.outline or not (degrees := number(rotation, "the rotation")):
        return mark
    corners = around_rectangle(mark.corners, degrees, ((x0 + x1) / 2, (y0 + y1) / 2))
    return replace(mark, corners=corners, overhangs=True)
