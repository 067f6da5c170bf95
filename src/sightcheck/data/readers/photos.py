"""Turn what any detection format says about its photos into checked `Photo`s."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from sightcheck.core.errors import InputError
from sightcheck.core.pictures import read_header
from sightcheck.core.progress import track
from sightcheck.core.reading.text import Problem, Unusable
from sightcheck.core.reading.values import number
from sightcheck.data.annotations import Photo, Polygon, Source, Thing
from sightcheck.data.readers.frames import Frame, Size, same_shape

_NO_COLOUR = frozenset({"none", "other", "undefined", "unknown", "unspecified"})


@dataclass(frozen=True, slots=True)
class Mark:
    """One object, in the coordinates of its file."""

    place: str
    name: str
    corners: tuple[float, float, float, float]
    outline: tuple[Polygon, ...] = ()
    colour: str | None = None
    doubtful: bool = False


@dataclass(slots=True)
class Sheet:
    """What one file says about one photo."""

    place: str
    picture: Path | None = None
    stated_size: Size | None = None
    in_fractions: bool = False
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


def polygon(numbers: list[float]) -> Polygon:
    return tuple(zip(numbers[::2], numbers[1::2], strict=False))


def bounds(points: Sequence[tuple[float, float]]) -> tuple[float, float, float, float]:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def stated_colour(attributes: Mapping[str, object]) -> str | None:
    """A colour in words. A code such as #ff0000 is how a tool paints the box, not the object's colour."""
    for key, value in attributes.items():
        if key.casefold() in ("color", "colour") and isinstance(value, str):
            word = value.strip().casefold()
            return word if word.replace(" ", "").isalpha() and word not in _NO_COLOUR else None
    return None


def collect(format_name: str, classes: Iterable[str], sheets: list[Sheet]) -> Source:
    """A photo that several files label gets all their objects, once each, or none if any file is wrong."""
    headers = {}
    for sheet in track(sheets, "Reading pictures' headers"):
        with sheet.at(sheet.place):
            if sheet.picture:
                headers[sheet.picture] = read_header(sheet.picture)
    sound = [(sheet, sheet.picture) for sheet in sheets if sheet.picture and not sheet.problem]
    # A half turn, a mirror or a square picture keeps its shape, so the rest of the set has to speak for it.
    votes = [_ignores_exif(sheet.stated_size, *headers[picture]) for sheet, picture in sound]
    tool_ignores_exif = votes.count(True) > votes.count(False)

    things: dict[Path, dict[object, Thing]] = {}
    for (sheet, picture), vote in zip(sound, votes, strict=True):
        found = things.setdefault(picture, {})
        with sheet.at(sheet.place):
            frame = _frame(sheet, *headers[picture], tool_ignores_exif if vote is None else vote)
            for mark in sheet.marks:
                with sheet.at(mark.place):
                    thing = _thing(mark, frame)
                    found.setdefault((thing.name, thing.box), thing)
    spoiled = {sheet.picture for sheet in sheets if sheet.problem}
    return Source(
        name="",
        format=format_name,
        classes=tuple(dict.fromkeys(classes)),
        photos=[Photo(path, tuple(found.values())) for path, found in things.items() if path not in spoiled],
        problems=[sheet.problem for sheet in sheets if sheet.problem],
    )


def _ignores_exif(stated: Size | None, upright: Size, orientation: int) -> bool | None:
    """Whether the stated size is that of the pixels as stored; None where it cannot tell."""
    if not stated or orientation < 5:
        return None
    as_stored, as_shown = same_shape(stated, upright[::-1]), same_shape(stated, upright)
    return None if as_stored == as_shown else as_stored


def _frame(sheet: Sheet, upright: Size, orientation: int, ignores_exif: bool) -> Frame:
    if sheet.in_fractions:
        return Frame((1, 1), upright)
    size = upright[::-1] if ignores_exif and orientation >= 5 else upright
    stated = sheet.stated_size or size
    if not same_shape(stated, size):
        raise Unusable(
            f"the labels are for a picture of {stated[0]:g} x {stated[1]:g}, but {sheet.picture} is "
            f"{upright[0]} x {upright[1]}. Was it turned, cropped or stretched after labelling?"
        )
    return Frame(stated, stated, orientation if ignores_exif else 1)


def _thing(mark: Mark, frame: Frame) -> Thing:
    outline = tuple(tuple(frame.point(x, y) for x, y in part) for part in mark.outline if len(part) >= 3)
    return Thing(mark.name, frame.box(mark.corners), outline, mark.colour, mark.doubtful)
