"""Pascal VOC: one XML file a photo, with corners in pixels that count from 1."""

from collections import Counter
from difflib import get_close_matches
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from sightcheck.core.progress import track
from sightcheck.core.reading.text import MAX_SMALL_FILE_BYTES, Unusable, read_text
from sightcheck.core.reading.values import number, truth, words
from sightcheck.data.annotations import Source
from sightcheck.data.claims.nouns import spoken
from sightcheck.data.readers.folder import Folder
from sightcheck.data.readers.photos import Mark, Sheet, collect, stated_colour

RARE_USES, COMMON_USES = 2, 20


def read_voc(files: list[Path], folder: Folder) -> Source | None:
    paths = [path for path in files if path.suffix.lower() == ".xml"]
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
    return collect("Pascal VOC", sorted(uses.keys() - typos.keys()), sheets) if sheets else None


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
        root = _parse(path)
        if root.tag != "annotation":
            return None
        # The stem comes first: <filename> goes stale when both files are renamed.
        name = _text(root, "filename") or f"{path.stem}.jpg"
        sheet.picture = folder.twin(path) or folder.named(name, path)
        sheet.state_size(_text(root, "size/width"), _text(root, "size/height"))
        for index, element in enumerate(root.findall("object"), start=1):
            with sheet.at(place := f"{path}, object {index}"):
                sheet.marks.append(_mark(element, place))
    return sheet


def _parse(path: Path) -> Element:
    try:
        root = fromstring(read_text(path, MAX_SMALL_FILE_BYTES).lstrip())
    except ParseError as error:
        raise Unusable(f"not valid XML ({error}).") from None
    except DefusedXmlException:
        raise Unusable("the XML declares entities, which are not read. Remove its DOCTYPE.") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].casefold()
    return root


def _text(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()


def _mark(element: Element, place: str) -> Mark:
    name = words(_text(element, "name"), "<name>")
    x0, y0, x1, y1 = (
        number(_text(element, f"bndbox/{side}"), f"<{side}>") for side in ("xmin", "ymin", "xmax", "ymax")
    )
    attributes = {
        _text(each, "name"): _text(each, "value") for each in element.findall("attributes/attribute")
    }
    difficult = _text(element, "difficult")
    doubtful = difficult.casefold() not in ("", "unspecified") and truth(difficult, "<difficult>")
    return Mark(place, name, (x0 - 1, y0 - 1, x1, y1), (), stated_colour(attributes), doubtful)
