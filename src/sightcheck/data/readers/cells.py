"""The pictures and boxes in a row's cells, however they are written."""

import ast
import hashlib
import re
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sightcheck.core.reading.json_text import parse_json
from sightcheck.core.reading.text import Unusable
from sightcheck.core.reading.values import brief, number
from sightcheck.core.samples import MAX_PICTURES
from sightcheck.data.readers.columns import match_columns
from sightcheck.data.readers.folder import Folder
from sightcheck.data.readers.label_studio.regions import corners_of, is_region
from sightcheck.data.readers.shapes import Corners

MAX_BOXES = 1000
_BLANK = frozenset({"", "-", "na", "n/a", "nan", "none", "null"})
_CORNER_COLUMNS = (("x0", "y0", "x1", "y1"), ("x1", "y1", "x2", "y2"))
_SIZE_COLUMNS = (("x", "y", "width", "height"), ("x0", "y0", "width", "height"))


def under_our_names(row: dict[str, Any]) -> dict[str, Any]:
    return {ours: row[theirs] for ours, theirs in match_columns(tuple(map(str, row))).items()}


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str | float) and str(cell).strip().casefold() in _BLANK)


def structured(cell: Any) -> Any:
    """A list or an object that was saved as text: as JSON, or as Python prints it, which pandas does."""
    if not isinstance(cell, str) or not re.match(r"\s*[\[{]", cell):
        return cell
    for parse in (lambda text: parse_json(text, ""), ast.literal_eval):
        try:
            return parse(cell.strip())
        except (Unusable, SyntaxError, TypeError, ValueError, RecursionError, MemoryError):
            continue
    return cell


def read_pictures(cell: Any, folder: Folder, table: Path) -> tuple[Path, ...]:
    cell = structured(cell)
    if isinstance(cell, str):
        cell = re.split(
            r"(?:(?<=\.\w{3})|(?<=\.\w{4})) ?[,;|\n]\s*(?=\S)", cell
        )  # only after a file's suffix
    entries = cell if isinstance(cell, list) else [cell]
    if not 1 <= len(entries) <= MAX_PICTURES:
        raise Unusable(f"the row has {len(entries)} pictures, where 1 to {MAX_PICTURES} are allowed.")
    return tuple(_picture(entry, folder, table) for entry in entries)


def _picture(entry: Any, folder: Folder, table: Path) -> Path:
    if isinstance(entry, dict):  # Hugging Face's image column
        entry = entry.get("bytes") or entry.get("path")
    if isinstance(entry, bytes):
        suffix = "jpg" if entry.startswith(b"\xff\xd8") else "png"  # decides only if the copy is lossless
        path = Path(_unpacked().name, f"embedded-{hashlib.sha256(entry).hexdigest()[:32]}.{suffix}")
        if not path.exists():
            path.write_bytes(entry)
        return path
    if entry is not None and not isinstance(entry, str):
        raise Unusable(f"the picture is {brief(entry)}, not a path.")
    return folder.named(entry or "", table)


def is_embedded(picture: Path) -> bool:
    """Whether it was unpacked from a table, and so is gone when the process ends."""
    return picture.parent == Path(_unpacked().name)


@cache
def _unpacked() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="sightcheck-")


def read_boxes(row: dict[str, Any]) -> list[Corners]:
    """In the file's own units. Four zeros, a common way to write "no box", are none."""
    boxes = (
        _listed(row.get("boxes")) or [_from_size(box) for box in _listed(row.get("xywh"))] or _in_columns(row)
    )
    if len(boxes) > MAX_BOXES:
        raise Unusable(f"the row has over {MAX_BOXES:,} boxes.")
    return [box for box in boxes if any(box)]


def _in_columns(row: dict[str, Any]) -> list[Corners]:
    for names in _CORNER_COLUMNS + _SIZE_COLUMNS:
        if all(name in row for name in names):
            if all(is_blank(row[name]) for name in names):
                return []
            box = _four([row[name] for name in names])
            return [_from_size(box) if names in _SIZE_COLUMNS else box]
    if stray := [name for name in _CORNER_COLUMNS[0] if not is_blank(row.get(name))]:
        raise Unusable(f"the box has {', '.join(stray)}, but needs all of x0, y0, x1 and y1.")
    return []


def _listed(cell: Any) -> list[Corners]:
    if is_blank(cell := structured(cell)):
        return []
    if isinstance(cell, str):
        return [_four(words) for part in re.split(r"[\[\]()|\n]", cell) for words in _split_boxes(part)]
    entries = cell if isinstance(cell, list | tuple) else [cell]
    if entries and not isinstance(entries[0], list | tuple | dict):
        entries = [entries]  # one box, not a list of them
    boxes = []
    for entry in entries:
        if is_region(entry):
            x0, y0, x1, y1 = (percent / 100 for percent in corners_of(entry))
            boxes.append((x0, y0, x1, y1))
        elif isinstance(entry, dict):
            if not (found := _in_columns(under_our_names(entry))):
                raise Unusable(f"the box {brief(entry)} lacks one of x0, y0, x1 and y1.")
            boxes += found
        elif entry:
            boxes.append(_four(entry))
    return boxes


def _split_boxes(text: str) -> list[list[str]]:
    """Commas separate numbers, unless spaces or semicolons already make four of them."""
    spaced = [word.strip(",") for word in re.findall(r"[^\s;]+", text) if word.strip(",")]
    if len(spaced) == 4 and all(word.count(",") <= 1 for word in spaced):
        return [spaced]
    return [words for part in text.split(";") if (words := re.findall(r"[^\s,]+", part))]


def _four(values: Any) -> Corners:
    if not isinstance(values, list | tuple) or len(values) != 4:
        raise Unusable(f"the box {brief(values)} is not four numbers, [x0, y0, x1, y1].")
    x0, y0, x1, y1 = (number(value, "a box's coordinate") for value in values)
    return x0, y0, x1, y1


def _from_size(box: Corners) -> Corners:
    x, y, width, height = box
    return x, y, x + width, y + height
