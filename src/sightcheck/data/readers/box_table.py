"""TensorFlow's object detection CSV, which Roboflow exports too: a row an object."""

from dataclasses import replace
from pathlib import Path

from sightcheck.core.errors import InputError
from sightcheck.core.reading.delimited import Table, read_delimited
from sightcheck.core.reading.text import Problem
from sightcheck.core.reading.values import number, words
from sightcheck.data.annotations import Source
from sightcheck.data.readers.cells import is_blank, under_our_names
from sightcheck.data.readers.columns import match_columns, require_columns
from sightcheck.data.readers.folder import Folder
from sightcheck.data.readers.marks import Mark, Sheet
from sightcheck.data.readers.photos import collect
from sightcheck.data.readers.units import looks_like_fractions

_SIDES = {"x0": "xmin", "y0": "ymin", "x1": "xmax", "y1": "ymax"}
_REQUIRED = ("images", "class", *_SIDES)


def read_box_tables(files: list[Path], folder: Folder) -> Source | None:
    sheets = []
    for path in files:
        if path.suffix.lower() in (".csv", ".tsv") and (table := read_delimited(path, _is_header)):
            require_columns(table.header, table.place, _REQUIRED)
            sheets += _sheets(table, path, folder)
    return collect("TensorFlow CSV", (), sheets, folder) if sheets else None


def _is_header(header: list[str]) -> bool:
    columns = match_columns(tuple(header))
    return "claim" not in columns and columns.keys() >= set(_REQUIRED)


def _sheets(table: Table, path: Path, folder: Folder) -> list[Sheet]:
    sheets: dict[str, Sheet] = {}
    for entry in table.rows:
        if isinstance(entry, Problem):  # nothing tells which photo would lack this object
            raise InputError(str(entry))
        place, row = entry[0], under_our_names(entry[1])
        if (name := row.get("images", "")) not in sheets:
            sheet = sheets[name] = Sheet(place)
            with sheet.at(place):
                sheet.picture = folder.named(name, path)
                sheet.state_size(row.get("width"), row.get("height"))
        if not all(is_blank(row.get(column)) for column in ("class", *_SIDES)):
            with sheets[name].at(place):
                x0, y0, x1, y1 = (number(row.get(ours), theirs) for ours, theirs in _SIDES.items())
                sheets[name].marks.append(Mark(place, words(row.get("class"), "the class"), (x0, y0, x1, y1)))
    if all(looks_like_fractions(mark.corners) for sheet in sheets.values() for mark in sheet.marks):
        for sheet in sheets.values():
            sheet.marks = [replace(mark, extent=(1, 1)) for mark in sheet.marks]
    return list(sheets.values())
