"""The files that `score` reads: a JSON list, JSON lines, or a run's own log."""

from collections.abc import Collection
from pathlib import Path

from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.reading.json_text import parse_json
from sightcheck.core.reading.text import read_text
from sightcheck.core.reading.values import brief, number
from sightcheck.core.runner_log import SAMPLES, SETUP, VERSION, Row
from sightcheck.core.scores_log import SCORES

Placed = tuple[str, Row]  # a row, after its place for messages


def read_prediction_rows(path: Path) -> list[Placed]:
    path = path / SAMPLES if path.is_dir() else path
    rows = parse_rows(read_text(path), path, "predictions")
    return _answered(rows, path) if all(is_logged(row) for _, row in rows) else rows


def parse_rows(text: str, path: Path, what: str) -> list[Placed]:
    if text.lstrip().startswith("["):
        rows = [(f"{path}, item {at}", row) for at, row in enumerate(parse_json(text, path), start=1)]
    else:
        lines = [(f"{path}, line {at}", line) for at, line in enumerate(text.split("\n"), 1) if line.strip()]
        if lines and lines[0][1].strip() == "{":
            raise InputError(f"{path}: one JSON object. {what.title()} are a list of them, or one a line.")
        rows = [(place, _parse_line(line, place)) for place, line in lines]
    for place, row in rows:
        if not isinstance(row, dict):
            raise InputError(f"{place}: {brief(row)} is not a JSON object.")
    if not rows:
        raise InputError(f"{path}: the file holds no {what}.")
    return rows


def is_logged(row: Row) -> bool:
    """Whether sightcheck wrote it. Such a file lists all that was asked, so what it lacks is not a miss."""
    return row.get("version") == VERSION and isinstance(row.get("id"), str)


def id_text(id: object) -> str:
    return str(id).removesuffix(".0" * isinstance(id, float))  # as pandas may write a number


def by_id(rows: list[Placed], known: Collection[str], data: str) -> dict[str, Placed]:
    found: dict[str, Placed] = {}
    for place, row in rows:
        if "id" not in row:
            raise InputError(f"{place}: no `id`.")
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


def _parse_line(line: str, place: str) -> Row:
    try:
        return parse_json(line, place)
    except InputError as error:
        raise InputError(str(error).replace(", line 1, column", ", column")) from None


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
