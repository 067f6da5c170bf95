"""YOLO: one text file a photo, with boxes or polygons in fractions of the upright picture."""

import re
from pathlib import Path

from sightcheck.core.errors import InputError
from sightcheck.core.progress import track
from sightcheck.core.reading.text import MAX_SMALL_FILE_BYTES, Unusable, read_text
from sightcheck.core.reading.values import number
from sightcheck.data.annotations import Source
from sightcheck.data.readers.folder import Folder
from sightcheck.data.readers.listing import opening_of
from sightcheck.data.readers.losses import CVAT, LABEL_STUDIO, tell_losses
from sightcheck.data.readers.marks import Mark, Sheet
from sightcheck.data.readers.photos import collect
from sightcheck.data.readers.shapes import bounds, polygon
from sightcheck.data.readers.yolo_classes import ClassFile, read_class_file

_LABEL_LINE = re.compile(rb"^\W{0,8}\d[\d.e+]*(?:[ \t,;]+[-\d.][-+\d.eE]*){4}", re.MULTILINE)
_COMMA_SEPARATED = re.compile(r"[^\s,]+,")


def read_yolo(files: list[Path], folder: Folder) -> Source | None:
    if len(files) == 1 and files[0].suffix.lower() == ".data":  # Darknet's settings, which lie beside the set
        files = folder.files
    if not any(path.suffix.lower() in (".txt", ".yaml", ".yml", ".names") for path in files):
        return None
    class_files = {path: found for path in folder.files if (found := read_class_file(path))}
    if len(files) == 1 and files[0] in class_files:
        named = class_files[files[0]]
        if named.data_folder and named.data_folder.is_dir():
            folder = Folder(named.data_folder.resolve())
        files, beside = folder.files, {folder.root: [named]}
    else:
        beside = {}
        for class_file in class_files.values():
            beside.setdefault(class_file.path.parent, []).append(class_file)
    texts = [path for path in files if path.suffix.lower() == ".txt" and path not in class_files]
    label_like = {path for path in texts if _LABEL_LINE.search(opening_of(path, 400))}
    if not label_like:
        return None

    sheets, classes = [], {}
    for path in track(texts, "Reading YOLO labels"):
        sheet = Sheet(str(path))
        with sheet.at(sheet.place):
            sheet.picture = folder.twin(path)
        if not sheet.picture and path not in label_like:
            continue  # a README, or a list of a split's pictures
        if not sheet.picture:
            sheet.set_aside(sheet.place, f"no picture in {folder.root} is called {path.stem}.")
        if path.parent not in classes:
            classes[path.parent] = _nearest(beside, path)
        _read_marks(sheet, path, classes[path.parent])
        sheets.append(sheet)
    tools = {each.tool for each in classes.values() if each.tool}
    if any(mark.outline for sheet in sheets for mark in sheet.marks):
        tools.discard(CVAT)  # its exports for segmentation and oriented boxes keep those shapes
    for tool in sorted(tools):
        tell_losses(tool, "YOLO", folder.root)
    # A picture with no label file is background, unless its whole folder is unlabelled.
    labelled = {sheet.picture for sheet in sheets if sheet.picture}
    folders = {picture.parent for picture in labelled} if len(files) > 1 else set()
    sheets += (
        Sheet(str(path), path) for path in folder.pictures if path.parent in folders and path not in labelled
    )
    listed = [name for each in classes.values() for name in each.names.values()]
    # Label Studio lists every choice as a class, so only those that are used count.
    return collect("YOLO", () if LABEL_STUDIO in tools else listed, sheets, folder)


def _nearest(beside: dict[Path, list[ClassFile]], labels: Path) -> ClassFile:
    above = next((beside[parent] for parent in labels.parents if parent in beside), None)
    found = above or [class_file for each in beside.values() for class_file in each]
    if not found:
        raise InputError(
            f"{labels}: YOLO labels give their classes as numbers, and no file names them. "
            "Give the folder that holds data.yaml, or add classes.txt with one name a line."
        )
    if other := next((each for each in found if each.names != found[0].names), None):
        raise InputError(
            f"{found[0].path} and {other.path} name different classes. Give the right one as the source."
        )
    return max(found, key=lambda each: (each.has_keypoints, bool(each.tool)))


def _read_marks(sheet: Sheet, path: Path, classes: ClassFile) -> None:
    with sheet.at(sheet.place):
        for index, line in enumerate(read_text(path, MAX_SMALL_FILE_BYTES).splitlines(), start=1):
            if line := line.partition("#")[0].strip():
                with sheet.at(place := f"{path}, line {index}"):
                    sheet.marks.append(_mark(line, classes, place))


def _mark(line: str, classes: ClassFile, place: str) -> Mark:
    # After a class that ends at a space, a comma can only be a decimal one.
    line = line.replace(",", " " if _COMMA_SEPARATED.match(line) else ".")
    index, *values = (number(word, "a value") for word in line.split() or [line])
    if not index.is_integer() or int(index) not in classes.names:
        span = f"{min(classes.names, default=0)}-{max(classes.names, default=0)}"
        raise Unusable(
            f"class {index:g} is not in {classes.path.name}, "
            f"which names {len(classes.names)} classes ({span})."
        )
    name = classes.names[int(index)]
    # A fifth number is a confidence or a track's id.
    if len(values) in (4, 5) or (classes.has_keypoints and len(values) > 4):
        x, y, width, height = values[:4]
        if min(width, height) > 2:
            raise Unusable("the box seems to be in pixels. YOLO takes fractions of the picture, from 0 to 1.")
        return Mark(
            place, name, (x - width / 2, y - height / 2, x + width / 2, y + height / 2), extent=(1, 1)
        )
    if len(values) < 6 or len(values) % 2:
        raise Unusable(
            f"{len(values)} numbers follow the class. A box has 4 (centre x, centre y, width, height), "
            "and a polygon has 3 or more pairs."
        )
    outline = polygon(values)
    oriented = len(values) == 8 and max(values) < 2
    return Mark(place, name, bounds(outline), (outline,), extent=(1, 1), overhangs=oriented)
