"""Turn what any detection format says about its photos into checked `Photo`s."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from sightcheck.core.pictures import read_header
from sightcheck.core.progress import track
from sightcheck.core.reading.text import Unusable
from sightcheck.data.annotations import Photo, Polygon, Source, Thing
from sightcheck.data.claims.nouns import spoken
from sightcheck.data.readers.folder import CONTESTED, Folder
from sightcheck.data.readers.frames import Frame, Size, same_shape
from sightcheck.data.readers.marks import Mark, Sheet
from sightcheck.data.readers.shapes import clipped


def collect(format_name: str, classes: Iterable[str], sheets: list[Sheet], folder: Folder) -> Source:
    """A photo that several files label gets all their objects, once each, or none if any file is wrong.

    `classes` are those that the files list. With none, they are those that are used.
    """
    headers, mentions = {}, Counter(sheet.picture for sheet in sheets)
    for sheet in track(sheets, "Reading pictures' headers"):
        with sheet.at(sheet.place):
            if sheet.picture in folder.uploads and mentions[sheet.picture] > 1:
                raise Unusable(CONTESTED.format(sheet.picture))
            if sheet.picture:
                headers[sheet.picture] = read_header(sheet.picture)
    sound = [(sheet, sheet.picture) for sheet in sheets if sheet.picture and not sheet.problem]
    # A half turn, a mirror or a square picture keeps its shape, so the rest of the set has to speak for it.
    votes = [_ignores_exif(sheet.stated_size, *headers[picture]) for sheet, picture in sound]
    tool_ignores_exif = votes.count(True) > votes.count(False)

    uses = Counter(mark.name for sheet in sheets for mark in sheet.marks)
    listed = list(classes) or sorted(uses)
    spelling = _spellings([*(name for name, _ in uses.most_common()), *listed])
    things: dict[Path, dict[object, Thing]] = {}
    for (sheet, picture), vote in zip(sound, votes, strict=True):
        found = things.setdefault(picture, {})
        with sheet.at(sheet.place):
            frame = _frame(sheet, *headers[picture], tool_ignores_exif if vote is None else vote)
            for mark in sheet.marks:
                with sheet.at(mark.place):
                    thing = _thing(mark, spelling[mark.name], frame)
                    found.setdefault((thing.name, thing.box), thing)
        sheet.marks.clear()  # or a large set would be held twice
    spoiled = {sheet.picture for sheet in sheets if sheet.problem}
    photos = [Photo(path, tuple(found.values())) for path, found in things.items() if path not in spoiled]
    return Source(
        name="",
        format=format_name,
        classes=tuple(dict.fromkeys(spelling[name] for name in listed)),
        photos=photos,
        problems=[sheet.problem for sheet in sheets if sheet.problem],
    )


def _spellings(commonest_first: list[str]) -> dict[str, str]:
    """One class, however each labeller's machine spells é, and whether it is typed `WBC` or `wbc`."""
    first: dict[str, str] = {}
    spellings = {}
    for name in commonest_first:
        own = unicodedata.normalize("NFC", name)
        # Case does tell short names apart, such as letters and chess pieces.
        key = unicodedata.normalize("NFKC", spoken(own)).casefold() if len(own) > 2 else own
        usual = first.setdefault(key, own)
        spellings[name] = own if spoken(own) == spoken(usual) else usual  # claims already treat those as one
    return spellings


def _ignores_exif(stated: Size | None, upright: Size, orientation: int) -> bool | None:
    """Whether the stated size is that of the pixels as stored; None where it cannot tell."""
    if not stated or orientation < 5:
        return None
    as_stored, as_shown = same_shape(stated, upright[::-1]), same_shape(stated, upright)
    return None if as_stored == as_shown else as_stored


def _frame(sheet: Sheet, upright: Size, orientation: int, ignores_exif: bool) -> Frame:
    size = upright[::-1] if ignores_exif and orientation >= 5 else upright
    stated = sheet.stated_size or size
    if not same_shape(stated, size):
        raise Unusable(
            f"the labels are for a picture of {stated[0]:g} x {stated[1]:g}, but {sheet.picture} is "
            f"{upright[0]} x {upright[1]}. Was it turned, cropped or stretched after labelling?"
        )
    if sheet.shown_upright:
        shown = stated if size == upright else stated[::-1]
        return Frame(shown, shown)
    return Frame(stated, stated, orientation if ignores_exif else 1)


def _thing(mark: Mark, name: str, frame: Frame) -> Thing:
    frame = replace(frame, extent=mark.extent) if mark.extent else frame
    outline = tuple(Polygon.of(frame.point(x, y) for x, y in part) for part in mark.outline if len(part) >= 3)
    box = frame.box(clipped(mark.corners, frame.extent) if mark.overhangs else mark.corners)
    return Thing(name, box, outline, mark.colour, mark.doubtful)
