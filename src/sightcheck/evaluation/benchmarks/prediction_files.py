"""The files that `score` reads: a JSON list, JSON lines, a table, or a run's own log."""

from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.reading.delimited import read_delimited
from sightcheck.core.reading.json_text import json_entries, parse_json
from sightcheck.core.reading.text import Problem, read_text
from sightcheck.core.reading.values import brief, number
from sightcheck.core.runner_log import SAMPLES, SETUP, VERSION, Row
from sightcheck.core.scores_log import SCORES

Placed = tuple[str, Row]  # a row, after its place for messages
COLUMNS = {"id", "prompt_id", "output"}  # a table of any benchmark has one
LISTS = ("box", "boxes", "regions")


def read_prediction_rows(path: Path) -> list[Placed]:
    path = path / SAMPLES if path.is_dir() else path
    if path.suffix.lower() in {".csv", ".tsv"}:
        return _objects(_table_rows(path), path, "predictions")
    rows = parse_rows(read_text(path), path, "predictions")
    return _answered(rows, path) if all(is_logged(row) for _, row in rows) else rows


def parse_rows(text: str, path: Path, what: str) -> list[Placed]:
    entries = json_entries(path, text, lambda _: True) if text.strip() else []
    return _objects(entries, path, what)


def is_logged(row: Row) -> bool:
    """Whether sightcheck wrote it. Such a file lists all that was asked, so what it lacks is not a miss."""
    return row.get("version") == VERSION and isinstance(row.get("id"), str)


def id_text(id: object) -> str:
    return str(id).removesuffix(".0" * isinstance(id, float))  # as pandas may write a number


def by_id(rows: list[Placed], known: Collection[str], data: str) -> dict[str, Placed]:
    found: dict[str, Placed] = {}
    for place, row in rows:
        if "id" not in row:
            raise InputError(f"{place}: no `id`. Predictions are a list of objects, or one a line.")
        if (id := id_text(row["id"])) not in known:
            raise InputError(f"{place}: {data} has no case {brief(id)}. Is it the same data and split?")
        if id in found:
            raise InputError(f"{place}: a second prediction for {brief(id)}.")
        found[id] = place, row
    return found


def corners(box: object, place: str) -> tuple[float, float, float, float]:
    if not isinstance(box, list) or len(box) != 4:
        raise InputError(f"{place}: the box is {brief(box)}. It should be [x0, y0, x1, y1].")
    x0, y0, x1, y1 = (number(value, f"{place}: a coordinate") for value in box)
    return x0, y0, x1, y1


def _objects(entries: list[tuple[str, Any]], path: Path, what: str) -> list[Placed]:
    for place, row in entries:
        if isinstance(row, Problem):
            raise InputError(str(row))
        if not isinstance(row, dict):
            raise InputError(f"{place}: {brief(row)} is not a JSON object.")
    if not entries:
        raise InputError(f"{path}: the file holds no {what}.")
    return entries


def _table_rows(path: Path) -> list[tuple[str, Any]]:
    """An empty cell is null, and a list is written in its cell as JSON."""
    table = read_delimited(path, lambda header: len(header) > 1 and bool(COLUMNS & {*map(_plain, header)}))
    if not table:
        raise InputError(f"{path}: no line names the columns, such as `id,ok`.")
    if twice := [name for name, count in Counter(map(_plain, table.header)).items() if name and count > 1]:
        raise InputError(f"{table.place}: two columns are called {twice[0]}. Rename one.")
    rows = []
    for entry in table.rows:
        if isinstance(entry, Problem):
            raise InputError(str(entry))
        place, row = entry[0], {key: cell or None for key, cell in plain_keys(entry[1]).items()}
        rows.append((place, row | {k: parse_json(v, f"{place}: {k}") for k in LISTS if (v := row.get(k))}))
    return rows


def plain_keys(row: Mapping[str, Any]) -> Row:
    return {_plain(key): value for key, value in row.items()}


def _plain(key: str) -> str:
    return key.strip().casefold().replace(" ", "_")


def _answered(rows: list[Placed], path: Path) -> list[Placed]:
    last = list({row["id"]: (place, row) for place, row in rows}.values())
    if failed := [place for place, row in last if "error" in row]:
        raise SightcheckError(
            f"{failed[0]}: this sample failed, as did {len(failed) - 1:,} more. A failure is not a wrong "
            "answer, so there is no score. Run the same `sightcheck eval` again to retry."
        )
    if path.name == SAMPLES and path.with_name(SETUP).exists() and not path.with_name(SCORES).exists():
        raise SightcheckError(f"{path}: the run has not finished. The same `sightcheck eval` resumes it.")
    return last
