"""Pascal VOC: one XML file a photo, with corners in pixels that count from 1."""

from collections import Counter
from difflib import get_close_matches
from itertools import count, takewhile
from pathlib import Path
from xml.etree.ElementTree import Element

from sightcheck.core.progress import track
from sightcheck.core.reading.text import MAX_SMALL_FILE_BYTES, Unusable, read_text
from sightcheck.core.reading.values import number, truth, words
from sightcheck.core.reading.xml_text import parse_xml
from sightcheck.data.annotations import Polygon, Source
from sightcheck.data.claims.nouns import spoken
from sightcheck.data.readers.cvat import is_cvat
from sightcheck.data.readers.folder import Folder
from sightcheck.data.readers.losses import CVAT, LABEL_STUDIO, tell_losses
from sightcheck.data.readers.marks import Mark, Sheet, stated_colour, turned
from sightcheck.data.readers.photos import collect

RARE_USES, COMMON_USES = 2, 20


def read_voc(files: list[Path], folder: Folder) -> Source | None:
    paths = [path for path in files if path.suffix.lower() == ".xml" and not is_cvat(path)]
    sheets = [sheet for path in track(paths, "Reading VOC labels") if (sheet := _sheet(path, folder))]
    for tool in sorted({sheet.tool for sheet in sheets if sheet.tool}):
        tell_losses(tool, "Pascal VOC", folder.root)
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
    common = [name for name, used in uses.most_common() if used >= COMMON_USES]
    typos = {}
    for name in (name for name, used in uses.items() if used <= RARE_USES):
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
        sheet.tool = _tool(root)
        if sheet.tool == LABEL_STUDIO and root.find("object") is None:  # an empty photo gets no file
            raise Unusable(
                "Label Studio left this photo's shapes out, as none is a rectangle. Export as JSON."
            )
        first = 0 if sheet.tool else 1  # both count from 0
        for index, element in enumerate(root.findall("object"), start=1):
            with sheet.at(place := f"{path}, object {index}"):
                sheet.marks.append(_mark(element, place, first))
    return sheet


def _tool(root: Element) -> str | None:
    if _text(root, "owner/name") == LABEL_STUDIO:
        return LABEL_STUDIO
    return None if root.find("object/attributes") is None else CVAT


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
    mark = Mark(place, name, corners, _outline(element, first_pixel), stated_colour(attributes), doubtful)
    return turned(mark, attributes.get("rotation"))


def _outline(element: Element, first_pixel: int) -> tuple[Polygon, ...]:
    """Roboflow's <polygon>, which holds <x1>, <y1>, <x2> and so on."""
    values = {each.tag: each.text for each in element.findall("polygon/*")}
    corners = [
        (number(values.get(x), f"<{x}>") - first_pixel, number(values.get(y), f"<{y}>") - first_pixel)
        for x, y in takewhile(lambda tags: tags[0] in values, ((f"x{n}", f"y{n}") for n in count(1)))
    ]
    return (Polygon.of(corners),) if corners else ()
