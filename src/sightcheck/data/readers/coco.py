"""COCO JSON: boxes as x, y, width, height in pixels, with polygons where there are some."""

from array import array
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from sightcheck.core.errors import InputError
from sightcheck.core.reading.json_text import parse_json
from sightcheck.core.reading.text import Unusable, read_text
from sightcheck.core.reading.values import brief, number, truth, words
from sightcheck.data.annotations import Source
from sightcheck.data.readers.folder import Folder
from sightcheck.data.readers.losses import LABEL_STUDIO, tell_losses
from sightcheck.data.readers.marks import Mark, Sheet, stated_colour, turned
from sightcheck.data.readers.photos import collect
from sightcheck.data.readers.shapes import bounds, polygon


def read_coco(files: list[Path], folder: Folder) -> Source | None:
    classes: list[str] = []
    sheets: list[Sheet] = []
    for path in files:
        if path.suffix.lower() == ".json" and (document := _load(path)):
            if _by_label_studio(document):
                tell_losses(LABEL_STUDIO, "COCO", path)
                _keep_objects(document)
            _unmark_masks(document)
            names = _class_names(document, path)
            headings = _headings(document)
            classes += (name for key, name in names.items() if key not in headings)
            sheets += _sheets(document, names, path, folder)
    return collect("COCO", classes, sheets, folder) if sheets else None


def _load(path: Path) -> dict[str, Any] | None:
    """The file, unless it is some other JSON, such as COCO's own captions."""
    text = read_text(path)
    # A cut-off file may have lost its annotations, and must still be reported.
    if not ('"annotations"' in text or ('"images"' in text and '"file_name"' in text)):
        return None
    document = parse_json(text, path, _packed)
    entries = document.get("annotations") if isinstance(document, dict) else None
    if not isinstance(entries, list):
        return None
    if not any(isinstance(entry, dict) and ("bbox" in entry or "segmentation" in entry) for entry in entries):
        return None
    for key in ("images", "annotations", "categories"):
        if not isinstance(document.get(key), list) or not all(isinstance(e, dict) for e in document[key]):
            raise InputError(f'{path}: a COCO file needs "{key}", a list of objects.')
    return document


def _packed(entry: dict[str, Any]) -> dict[str, Any]:
    """As it is parsed, since polygons are most of the file. What is no list of numbers stays for `_mark`."""
    if isinstance(parts := entry.get("segmentation"), list):
        with suppress(TypeError, OverflowError):
            entry["segmentation"] = [array("d", part) for part in parts]
    return entry


def _id(value: object) -> str:
    """Exporters mix 7, 7.0 and "7"."""
    return str(value).strip().removesuffix(".0")


def _by_label_studio(document: dict[str, Any]) -> bool:
    return isinstance(info := document.get("info"), dict) and info.get("contributor") == LABEL_STUDIO


def _keep_objects(document: dict[str, Any]) -> None:
    """Label Studio boxes a photo's keypoints as one more object, and lists every choice as a class."""
    document["annotations"] = [entry for entry in document["annotations"] if "keypoints" not in entry]
    used = {_id(entry.get("category_id")) for entry in document["annotations"]}
    document["categories"] = [each for each in document["categories"] if _id(each.get("id")) in used]


def _unmark_masks(document: dict[str, Any]) -> None:
    """CVAT and supervision set iscrowd on every run-length mask.

    One beside polygons of its class keeps the mark, as that is how a real crowd from COCO comes through them.
    """

    def photo_and_class(entry: dict[str, Any]) -> tuple[str, str]:
        return _id(entry.get("image_id")), _id(entry.get("category_id"))

    by_supervision = any(each.get("supercategory") == "common-objects" for each in document["categories"])
    masks = [
        entry
        for entry in document["annotations"]
        if isinstance(entry.get("segmentation"), dict)
        and (by_supervision or (isinstance(stated := entry.get("attributes"), dict) and "occluded" in stated))
    ]
    if masks:
        single = {photo_and_class(entry) for entry in document["annotations"] if not entry.get("iscrowd")}
        for entry in masks:
            if photo_and_class(entry) not in single:
                entry["iscrowd"] = 0


def _class_names(document: dict[str, Any], path: Path) -> dict[str, str]:
    names: dict[str, str] = {}
    for index, category in enumerate(document["categories"]):
        key = _id(category.get("id"))
        name = words(category.get("name"), f"{path}, categories[{index}]: the class's name")
        if names.setdefault(key, name) != name:
            raise InputError(f"{path}, categories[{index}]: id {key} is both {names[key]!r} and {name!r}.")
    return names


def _headings(document: dict[str, Any]) -> set[str]:
    """Roboflow lists the set's own name as a class above the others. No object has it."""
    parents = {str(category.get("supercategory")) for category in document["categories"]}
    roots = [each for each in document["categories"] if each.get("supercategory") == "none"]
    used = {_id(entry.get("category_id")) for entry in document["annotations"]}
    return {_id(each.get("id")) for each in roots if str(each["name"]) in parents} - used


def _sheets(document: dict[str, Any], names: dict[str, str], path: Path, folder: Folder) -> list[Sheet]:
    sheets: list[Sheet] = []
    by_id: dict[str, Sheet] = {}
    subset = path.parent.parent / "images" / path.stem.partition("_")[2]  # as CVAT lays out a project
    subset_folder = subset if path.parent.name == "annotations" and "_" in path.stem else None
    label_studio, listed = _by_label_studio(document), set()
    for index, image in enumerate(document["images"]):
        sheet = Sheet(f"{path}, images[{index}]", shown_upright=label_studio)
        # LVIS gives only an address, which ends in the file's path.
        name = str(image.get("file_name") or image.get("coco_url") or "")
        # Label Studio lists a photo once for each person who labelled it, the newest first.
        if not (label_studio and name in listed):
            sheets.append(sheet)
        listed.add(name)
        first = by_id.setdefault(key := _id(image.get("id")), sheet)
        with sheet.at(sheet.place):
            sheet.picture = folder.named(name, path, subset_folder)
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
            mark = _mark(entry, names, place)
            # Label Studio scales polygons to the stated size, and boxes to the picture as it was shown.
            sheet.marks.append(
                replace(mark, extent=sheet.stated_size) if label_studio and mark.outline else mark
            )
        entry.clear()  # or a large file would be held twice
    return sheets


def _mark(entry: dict[str, Any], names: dict[str, str], place: str) -> Mark:
    if (key := _id(entry.get("category_id"))) not in names:
        raise Unusable(f'class {key} is not in "categories", which names {len(names)} classes.')
    parts = entry.get("segmentation")
    outline = tuple(
        polygon([number(value, "a polygon's coordinate") for value in part])
        for part in (parts if isinstance(parts, list) else ())  # a run-length mask has no outline
        if isinstance(part, list | array) and len(part) >= 6
    )
    bbox = entry.get("bbox")
    if isinstance(bbox, list) and len(bbox) == 4:
        x, y, width, height = (number(value, "a value of bbox") for value in bbox)
        corners = x, y, x + width, y + height
    elif outline and not bbox:
        corners = bounds([point for part in outline for point in part])
    else:
        raise Unusable(f"bbox is {brief(bbox)}, not [x, y, width, height].")
    attributes = stated if isinstance(stated := entry.get("attributes"), dict) else {}
    flags = entry | attributes
    doubtful = any(truth(flags.get(flag) or 0, flag) for flag in ("iscrowd", "difficult", "ignore"))
    mark = Mark(place, names[key], corners, outline, stated_colour(attributes), doubtful)
    return turned(mark, attributes.get("rotation"))
