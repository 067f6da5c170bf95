"""Each of the three exports as a row a task: its data, and what one annotation gave each control."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from sightcheck.core.reading.delimited import read_delimited
from sightcheck.core.reading.json_text import json_entries
from sightcheck.core.reading.text import Problem, read_text
from sightcheck.data.readers.cells import is_blank, structured, under_our_names
from sightcheck.data.readers.label_studio.regions import is_region

Row = dict[str, Any]
Task = tuple[str, Row] | Problem
_FLAT_COLUMNS = {"annotation_id", "lead_time"}  # of JSON-MIN and CSV
_KEYS = re.compile(r'"(?:from_name|was_cancelled|lead_time)"\s*:')
_UNLABELLED = "the task has no submitted annotation. Skipped tasks, drafts and predictions are not labels."


def read_tasks(path: Path) -> list[Task]:
    """None at all where the file is something else."""
    entries: list[tuple[str, Any]]
    if path.suffix.lower() in (".csv", ".tsv"):
        table = read_delimited(path, lambda header: set(header) >= _FLAT_COLUMNS)
        entries = [row if isinstance(row, tuple) else (row.place, row) for row in table.rows] if table else []
    elif path.suffix.lower() == ".json" and _KEYS.search(text := read_text(path)):
        entries = json_entries(path, text, lambda keys: "data" in keys)
    else:
        return []
    if not any(_is_full(entry) or _is_flat(entry) for _, entry in entries):
        return []
    tasks: dict[object, Task] = {}
    for place, entry in entries:
        if _is_full(entry):
            tasks[place] = _flattened(entry, place)
        elif not _is_flat(entry):
            tasks[place] = entry if isinstance(entry, Problem) else Problem(place, "not a Label Studio task.")
        elif is_blank(entry["annotation_id"]):
            tasks[place] = Problem(place, _UNLABELLED)
        else:  # a row an annotation, the newest first
            row = {name: structured(cell) for name, cell in entry.items()}
            tasks.setdefault(str(entry.get("id") or place), (place, row))
    return list(tasks.values())


def holds_claims(tasks: list[Task]) -> bool:
    """Whether people judged claims, so that their regions mark errors and not objects."""
    rows = (under_our_names(task[1]) for task in tasks if not isinstance(task, Problem))
    return any("claim" in row and isinstance(row.get("label"), str) and row["label"] for row in rows)


def _is_full(entry: object) -> bool:
    return isinstance(entry, dict) and isinstance(entry.get("data"), dict)


def _is_flat(entry: object) -> bool:
    return isinstance(entry, dict) and entry.keys() >= _FLAT_COLUMNS


def _flattened(task: Row, place: str) -> Task:
    annotations = _objects(task.get("annotations") or task.get("completions"))
    submitted = [each for each in annotations if not (each.get("was_cancelled") or each.get("skipped"))]
    if not submitted:
        return Problem(place, _UNLABELLED)
    # Two people's boxes of one photo would count every object twice.
    chosen = max(submitted, key=lambda each: (bool(each.get("ground_truth")), str(each.get("created_at"))))
    row, regions = dict(task["data"]), defaultdict(list)
    for result in _objects(chosen.get("result")):
        control, value = str(result.get("from_name")), result.get("value")
        if not isinstance(value, dict):
            continue  # a relation between two regions
        if is_region(
            region := value | {side: result.get(side) for side in ("original_width", "original_height")}
        ):
            regions[control].append(region)
        elif isinstance(said := value.get("choices") or value.get("text"), list) and len(said) == 1:
            row[control] = said[0]
    return place, row | regions


def _objects(listed: object) -> list[Row]:
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
