"""JSON and JSON Lines."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from sightcheck.core.reading.text import Problem, Unusable


def parse_json(
    text: str, path: Path | str, object_hook: Callable[[dict[str, Any]], Any] | None = None
) -> Any:
    try:
        return json.loads(text, object_hook=object_hook)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise Unusable(f"{path}, {place}: not valid JSON ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise Unusable(f"{path}: the JSON is nested too deeply, or a number in it is too long.") from None
    except MemoryError:
        raise Unusable(f"{path}: too large for the memory that is free. Split the file.") from None


def json_entries(path: Path, text: str, is_entry: Callable[[Iterable[str]], bool]) -> list[tuple[str, Any]]:
    """Each with its place. `is_entry` is given an object's keys. A line that is not JSON gives a Problem."""
    lines = [(number, line) for number, raw in enumerate(text.split("\n"), start=1) if (line := raw.strip())]
    # The text decides, not the suffix: Hugging Face and pandas both write JSON Lines under the name .json.
    if len(lines) > 1 and lines[0][1][0] != "[" and any(_is_whole_object(line) for _, line in lines[:2]):
        return [_json_line(f"{path}, line {number}", line) for number, line in lines]
    document = parse_json(text, path)
    if isinstance(document, dict) and not is_entry(document):  # such as {"data": [...]}
        lists = [value for value in document.values() if isinstance(value, list)]
        document = lists[0] if len(lists) == 1 else []
    if isinstance(document, dict) and len(lines) == 1:
        return [(f"{path}, line {lines[0][0]}", document)]
    listed = document if isinstance(document, list) else [document]
    return [(f"{path}, entry {index}", entry) for index, entry in enumerate(listed, start=1)]


def _is_whole_object(line: str) -> bool:
    return line.startswith("{") and line.endswith("}")


def _json_line(place: str, line: str) -> tuple[str, Any]:
    try:
        return place, parse_json(line.removesuffix(","), place)
    except Unusable:
        return place, Problem(place, "not valid JSON. Each line must hold one whole object.")
