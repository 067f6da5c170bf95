"""COCO JSON: boxes as x, y, width, height in pixels, with polygons where there are some."""

from pathlib import Path
from typing import Any

from sightcheck.core.errors import InputError
from sightcheck.core.reading.json_text import parse_json
from sightcheck.core.reading.text import Unusable, read_text
from sightcheck.core.reading.values import brief, number, truth, words
from sightcheck.data.annotations import Source
from sightcheck.data.readers.folder import Folder
from sightcheck.data.readers.photos import Mark, Sheet, bounds, collect, polygon, stated_colour


def read_coco(files: list[Path], folder: Folder) -> Source | None:
    classes: list[str] = []
    sheets: list[Sheet] = []
    for path in files:
        if path.suffix.lower() == ".json" and (document := _load(path)):
            names = _class_names(document, path)
            classes += names.values()
            sheets += _sheets(document, names, path, folder)
    return collect("COCO", classes, sheets) if sheets else None


def _load(path: Path) -> dict[str, Any] | None:
    """The file, unless it is some other JSON, such as COCO's own captions."""
    text = read_text(path)
    # A cut-off file may have lost its annotations, and must still be reported.
    if not ('"annotations"' in text or ('"images"' in text and '"file_name"' in text)):
        return None
    document = parse_json(text, path)
    entries = document.get("annotations") if isinstance(document, dict) else None
    if not isinstance(entries, list):
        return None
    if not any(isinstance(entry, dict) and ("bbox" in entry or "segmentation" in entry) for entry in entries):
        return None
    for key in ("images", "annotations", "categories"):
        if not isinstance(document.get(key), list) or not all(isinstance(e, dict) for e in document[key]):
            raise InputError(f'{path}: a COCO file needs "{key}", a list of objects.')
    return document


def _id(value: object) -> str:
    """Exporters mix 7, 7.0 and "7"."""
    return str(value).strip().removesuffix(".0")


def _class_names(document: dict[str, Any], path: Path) -> dict[str, str]:
    names: dict[str, str] = {}
    for index, category in enumerate(document["categories"]):
        key = _id(category.get("id"))
        name = words(category.get("name"), f"{path}, categories[{index}]: the class's name")
        if names.setdefault(key, name) != name:
            raise InputError(f"{path}, categories[{index}]: id {key} is both {names[key]!r} and {name!r}.")
    return names


def _sheets(document: dict[str, Any], names: dict[str, str], path: Path, folder: Folder) -> list[Sheet]:
    sheets: list[Sheet] = []
    by_id: dict[str, Sheet] = {}
    for index, image in enumerate(document["images"]):
        sheet = Sheet(f"{path}, images[{index}]")
        sheets.append(sheet)
        first = by_id.setdefault(key := _id(image.get("id")), sheet)
        with sheet.at(sheet.place):
            # LVIS gives only an address, which ends in the file's path.
            sheet.picture = folder.named(str(image.get("file_name") or image.get("coco_url") or ""), path)
            sheet.state_size(image.get("width"), image.get("height"))
        if first is not sheet:
            for sharer in (first, sheet):
                sharer.set_aside(sharer.place, f"two images have the id {key}, so its objects fit either.")
    for index, entry in enumerate(document["annotations"]):
        place = f"{path}, annotations[{index}]" + (f" (id {entry['id']})" if "id" in entry else "")
        if (key := _id(entry.get("image_id"))) not in by_id:
            by_id[key] = Sheet(place)
            by_id[key].set_aside(place, f'image_id {key} is not in "images".')
            sheets.append(by_id[key])
        sheet = by_id[key]
        place += f" of {sheet.picture.name}" if sheet.picture else ""
        with sheet.at(place):
            sheet.marks.append(_mark(entry, names, place))
    return sheets


def _mark(entry: dict[str, Any], names: dict[str, str], place: str) -> Mark:
    if (key := _id(entry.get("category_id"))) not in names:
        raise Unusable(f'class {key} is not in "categories", which names {len(names)} classes.')
    parts = entry.get("segmentation")
    outline = tuple(
        polygon([number(value, "a polygon's coordinate") for value in part])
        for part in (parts if isinstance(parts, list) else ())  # a run-length mask has no outline
        if isinstance(part, list) and len(part) >= 6
    )
    bbox = entry.get("bbox")
    if isinstance(bbox, list) and len(bbox) == 4:
        x, y, width, height = (number(value, "a value of bbox") for value in bbox)
        corners = x, y, x + width, y + height
    elif outline and not bbox:
        corners = bounds([point for part in outline for point in part])
    else:
        raise Unusable(f"bbox is {brief(bbox)}, not [x, y, width, height].")
    attributes = entry.get("attributes")
    stated = {**entry, **attributes} if isinstance(attributes, dict) else entry
    doubtful = any(truth(stated.get(flag) or 0, flag) for flag in ("iscrowd", "difficult", "ignore"))
    colour = stated_colour(attributes) if isinstance(attributes, dict) else None
    return Mark(place, names[key], corners, outline, colour, doubtful)
