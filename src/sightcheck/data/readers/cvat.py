"""CVAT for images 1.1: one XML file for all photos, in pixels."""

from collections import defaultdict
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from xml.etree.ElementTree import Element

from sightcheck.core.errors import InputError
from sightcheck.core.reading.text import Unusable, read_text
from sightcheck.core.reading.values import number, truth, words
from sightcheck.core.reading.xml_text import parse_xml
from sightcheck.data.annotations import Source
from sightcheck.data.readers.folder import Folder
from sightcheck.data.readers.listing import opening_of
from sightcheck.data.readers.marks import Mark, Sheet, stated_colour, turned
from sightcheck.data.readers.photos import collect
from sightcheck.data.readers.shapes import Corners, around_ellipse, bounds, polygon

# Points, lines, skeletons and tags enclose nothing.
_SHAPES = ("box", "polygon", "ellipse", "mask", "cuboid")
_CUBOID = [f"{axis}{corner}{face}" for face in "12" for corner in ("tl", "bl", "tr", "br") for axis in "xy"]


def is_cvat(path: Path) -> bool:
    return path.suffix.lower() == ".xml" and b"<annotations>" in opening_of(path, 1000)


def read_cvat(files: list[Path], folder: Folder) -> Source | None:
    sheets = [_sheet(image, path, folder) for path in filter(is_cvat, files) for image in _images(path)]
    return collect("CVAT", (), sheets, folder) if sheets else None


def _images(path: Path) -> list[Element]:
    try:
        root = parse_xml(read_text(path))
    except Unusable as error:
        raise InputError(f"{path}: {error}") from None
    if root.find("track") is not None:
        raise InputError(f"{path}: this is CVAT for video. Export the task as CVAT for images 1.1.")
    return root.findall("image")


def _sheet(image: Element, path: Path, folder: Folder) -> Sheet:
    name = image.get("name", "")
    sheet = Sheet(f"{path}, image {image.get('id')} ({name})")
    with sheet.at(sheet.place):
        sheet.picture = folder.named(name, path, path.parent / "images" / image.get("subset", ""))
        sheet.state_size(image.get("width"), image.get("height"))
    objects = defaultdict(list)
    for index, shape in enumerate(image, start=1):
        if shape.tag in _SHAPES:
            with sheet.at(place := f"{sheet.place}, shape {index}"):
                mark = _mark(shape, place)
                group = shape.get("group_id", "0")
                objects[index if group == "0" else (group, mark.name)].append(mark)
    sheet.marks = [_joined(parts) for parts in objects.values()]
    return sheet


def _mark(shape: Element, place: str) -> Mark:
    def numbers(*names: str) -> list[float]:
        return [number(shape.get(name), name) for name in names]

    name = words(shape.get("label"), "the label")
    attributes = {each.get("name", ""): (each.text or "").strip() for each in shape.findall("attribute")}
    doubtful = any(truth(attributes.get(flag) or 0, flag) for flag in ("is_crowd", "difficult", "ignore"))
    mark = Mark(place, name, (0, 0, 0, 0), (), stated_colour(attributes), doubtful)
    match shape.tag:
        case "box":
            x0, y0, x1, y1 = numbers("xtl", "ytl", "xbr", "ybr")
            # Datumaro, which alone writes keyframe here, keeps the turn among the attributes.
            stored = attributes.get("rotation") if "keyframe" in shape.attrib else None
            return turned(replace(mark, corners=(x0, y0, x1, y1)), shape.get("rotation", stored))
        case "ellipse":
            x, y, across, down = numbers("cx", "cy", "rx", "ry")
            degrees = number(shape.get("rotation", 0), "the rotation")
            return replace(mark, corners=around_ellipse((x, y), (across, down), degrees), overhangs=True)
        case "mask":
            x, y, width, height = numbers("left", "top", "width", "height")
            x0, y0, x1, y1 = _painted(shape.get("rle", ""), round(width))
            return replace(mark, corners=(x + x0, y + y0, x + x1, y + min(y1, height)))
        case "cuboid":
            return replace(mark, corners=bounds(polygon(numbers(*_CUBOID))), overhangs=True)
    values = shape.get("points", "").replace(";", ",").split(",")
    if len(values) < 6 or len(values) % 2:
        raise Unusable("a polygon needs 3 or more points, written x,y;x,y;x,y.")
    outline = polygon([number(value, "a polygon's coordinate") for value in values])
    return replace(mark, corners=bounds(outline), outline=(outline,))


def _painted(rle: str, width: int) -> Corners:
    """The bounds of a mask's pixels within its stated box, which Datumaro makes the whole picture.

    The runs go along the rows, bare and painted in turn.
    """
    ends = list(accumulate(number(run, "a run of the mask") for run in rle.split(",")))
    runs = [(start, end - 1) for start, end in zip(ends[::2], ends[1::2], strict=False) if end > start]
    if not runs or width < 1:
        raise Unusable("the mask has no pixels.")
    top, bottom = runs[0][0] // width, runs[-1][1] // width + 1
    if any(first // width != last // width for first, last in runs):  # it goes on in the next row
        return 0, top, width, bottom
    return min(first % width for first, _ in runs), top, max(last % width for _, last in runs) + 1, bottom


def _joined(parts: list[Mark]) -> Mark:
    """Grouped shapes of one class are one object, such as a car seen on both sides of a tree."""
    if len(parts) == 1:
        return parts[0]
    return replace(
        parts[0],
        corners=bounds(point for part in parts for point in polygon(list(part.corners))),
        outline=tuple(outline for part in parts for outline in part.outline),
        doubtful=any(part.doubtful for part in parts),
        overhangs=any(part.overhangs for part in parts),
    )
