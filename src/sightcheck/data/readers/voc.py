"""Pascal VOC: one XML file a photo, with corners in pixels that count from 1."""

from collections import Counter
from difflib import get_close_matches
from pathlib import Path
from xml.etree.ElementTree import Element

from sightcheck.core.progress import track
from sightcheck.core.reading.text import MAX_SMALL_FILE_BYTES, read_text
from sightcheck.core.reading.values import number, truth, words
from sightcheck.core.reading.xml_text import parse_xml
from sightcheck.data.annotations import Source
from sightcheck.data.claims.nouns import spoken
from sightcheck.data.readers.cvat import is_cvat
from sightcheck.data.readers.folder import Folder
from sightcheck.data.readers.marks import Mark, Sheet, stated_colour, turned
from sightcheck.data.readers.photos import collect

RARE_USES, COMMON_USES = 2, 20


def read_voc(files: list[Path], folder: Folder) -> Source | None:
    paths = [path for path in files if path.suffix.lower() == ".xml" and not is_cvat(path)]
    sheets = [sheet for path in track(paths, "Reading VOC labels") if (sheet := _sheet(path, folder))]
    uses = Counter(mark.name for sheet in sheets for mark in sheet.marks)
    typos = _typos(uses)
    for sheet in sheets:
        for mark in sheet.marks:
            if meant := typos.get(mark.name):
                sheet.set_aside(
                    mark.place,
                    f"unknown class {mark.name}, hardly used. Is it {meant}? If not, label more of it.",
                )
    return collect("Pascal VOC", sorted(uses.keys() - typos.keys()), sheets, folder) if sheets else None


def _typos(uses: Counter[str]) -> dict[str, str]:
    """VOC has no list of classes, so a slip shows only as a rare name that is close to a common one."""
    common = [name for name, count in uses.most_common() if count >= COMMON_USES]
    typos = {}
    for name in (name for name, count in uses.items() if count <= RARE_USES):
        shuffled = [other for other in common if sorted(other) == sorted(name)]
        close = shuffled or get_close_matches(name, common, cutoff=0.8)
        if close and spoken(close[0]).casefold() != spoken(name).casefold():
            typos[name] = close[0]
    return typos


def _sheet(path: Path, folder: Folder) -> Sheet | None:
    sheet = Sheet(str(path))
    with sheet.at(sheet.place):
        root = parse_xml(read_text(path, MAX_SMALL_FILE_BYTES))
        if root.tag != "annotation":
            return None
        # The stem comes first: <filename> goes stale when both files are renamed.
        name = _text(root, "filename") or f"{path.stem}.jpg"
        sheet.picture = folder.twin(path) or folder.named(name, path)
        sheet.state_size(_text(root, "size/width"), _text(root, "size/height"))
        # Label Studio and CVAT, which alone writes attributes, count from 0.
        first = int(_text(root, "owner/name") != "Label Studio" and root.find("object/attributes") is None)
        for index, element in enumerate(root.findall("object"), start=1):
            with sheet.at(place := f"{path}, object {index}"):
                sheet.marks.append(_mark(element, place, first))
    return sheet


def _text(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()


def _mark(element: Element, place: str, first_pixel: int) -> Mark:
    name = words(_text(element, "name"), "<name>")
    x0, y0, x1, y1 = (
        number(_text(element, f"bndbox/{side}"), f"<{side}>") for side in ("xmin", "ymin", "xmax", "ymax")
    )
    attributes = {
        _text(each, "name"): _text(each, "value") for each in element.findall("attributes/attribute")
    }
    difficult = _text(element, "difficult")
    doubtful = difficult.casefold() not in ("", "unspecified") and truth(difficult, "<difficult>")
    corners = x0 - first_pixel, y0 - first_pixel, x1, y1
    return turned(
        Mark(place, name, corners, (), stated_colour(attributes), doubtful), attributes.get("rotation")
    )
