"""Tasks whose regions are labelled objects."""

import re
from collections import defaultdict
from pathlib import Path

from sightcheck.core.pictures import SUFFIXES
from sightcheck.core.reading.text import Problem, Unusable
from sightcheck.core.reading.values import words
from sightcheck.data.annotations import Source
from sightcheck.data.readers.cells import is_blank, under_our_names
from sightcheck.data.readers.folder import Folder
from sightcheck.data.readers.label_studio.regions import (
    PERCENT,
    Region,
    corners_of,
    is_keypoint,
    is_region,
    outline_of,
)
from sightcheck.data.readers.label_studio.tasks import Row, Task, holds_claims, read_tasks
from sightcheck.data.readers.marks import Mark, Sheet, stated_colour
from sightcheck.data.readers.photos import collect
from sightcheck.data.readers.renaming import path_in_address
from sightcheck.data.readers.shapes import Corners

_CLASS_KEYS = ("rectanglelabels", "polygonlabels", "ellipselabels", "labels")
_REGION_KEY = re.compile(r'"(?:x|points|rle)"\s*:')


def read_label_studio(files: list[Path], folder: Folder) -> Source | None:
    sheets: dict[str, Sheet] = {}
    for path in files:
        if not holds_claims(tasks := read_tasks(path)):
            drawing = _drawing_controls(tasks)
            for task in tasks:
                name, sheet = _sheet(task, drawing, path, folder)
                sheets[name] = sheet  # exports are named by their date, so the latest counts
    if not any(sheet.marks or sheet.problem for sheet in sheets.values()):
        return None  # such as a project that only sorts pictures
    return collect("Label Studio", (), list(sheets.values()), folder)


def _drawing_controls(tasks: list[Task]) -> set[str]:
    cells = (pair for task in tasks if not isinstance(task, Problem) for pair in task[1].items())
    return {control for control, cell in cells if isinstance(cell, list) and any(map(is_region, cell))}


def _sheet(task: Task, drawing: set[str], path: Path, folder: Folder) -> tuple[str, Sheet]:
    if isinstance(task, Problem):
        return task.place, Sheet(task.place, problem=task)
    place, row = task
    name, sheet = place, Sheet(place)
    with sheet.at(place):
        name = _picture_name(row)
        sheet.picture = folder.named(name, path)
        # Each control that speaks of a shape repeats it: one draws it, one names it, one gives its colour.
        shapes: dict[Corners, dict[str, Region]] = defaultdict(dict)
        for control, cell in row.items():
            if isinstance(cell, str) and (
                _REGION_KEY.search(cell) or (control in drawing and not is_blank(cell))
            ):
                raise Unusable(
                    f"the regions in {control} are not valid JSON. A spreadsheet may have cut them."
                )
            for region in filter(is_region, cell if isinstance(cell, list) else ()):
                if not is_keypoint(region):
                    sheet.state_size(region["original_width"], region.get("original_height"))
                    shapes[corners_of(region)][control] = region
        sheet.marks = [_mark(corners, said, place) for corners, said in shapes.items()]
    return name, sheet


def _picture_name(row: Row) -> str:
    texts = (cell for cell in row.values() if isinstance(cell, str))
    names = {text for text in texts if Path(path_in_address(text) or text).suffix.lower() in SUFFIXES}
    name = names.pop() if len(names) == 1 else under_our_names(row).get("images")
    if not isinstance(name, str):
        raise Unusable("the task needs one picture, in a field called image.")
    return name


def _mark(corners: Corners, said: dict[str, Region], place: str) -> Mark:
    classes = [_first(region.get(key)) for region in said.values() for key in _CLASS_KEYS]
    name = words(next(filter(None, classes), None), "a region's label")
    colour = stated_colour({control: _first(region.get("choices")) for control, region in said.items()})
    outline = outline_of(next(iter(said.values())))
    return Mark(place, name, corners, (outline,) if outline else (), colour, extent=PERCENT)


def _first(listed: object) -> object:
    return listed[0] if isinstance(listed, list) and listed else None
