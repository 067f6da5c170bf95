"""The pictures that are scored: a run's own, or those that were made elsewhere."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from sightcheck.core.errors import InputError
from sightcheck.core.pictures import SUFFIXES, check_picture
from sightcheck.core.reading.json_text import parse_json
from sightcheck.core.reading.text import read_text
from sightcheck.core.reading.values import brief, number, truth, words
from sightcheck.core.runner_log import SAMPLES, Row
from sightcheck.evaluation.benchmarks.prediction_files import Placed, by_id, read_prediction_rows
from sightcheck.evaluation.benchmarks.refine_cases import Case, geneval_id


@dataclass(frozen=True, slots=True)
class Attempt:
    id: str
    case: Case
    before: Path
    picture: Path
    edits: int
    passed: bool | None = None  # what the loop said of its picture
    page: Path | None = None


def read_predictions(path: Path) -> tuple[list[Placed], Path]:
    """The rows, and the folder that their paths start from."""
    if not path.is_dir() or (path / SAMPLES).exists():
        return read_prediction_rows(path), path if path.is_dir() else path.parent
    rows = _geneval_folders(path) or _corebench_files(path)
    if not rows:
        raise InputError(
            f"{path}: no {SAMPLES}, and no pictures such as 00000/samples/0000.png or C-MI/C-MI-001-0.png."
        )
    return rows, path


def attempts_of(rows: Sequence[Placed], folder: Path, cases: Sequence[Case], data: str) -> list[Attempt]:
    """In the data's order. A prompt may have several pictures, each with its own `sample`."""
    known = {case.id: case for case in cases}
    samples: dict[str, list[Placed]] = {}
    for place, row in rows:
        if re.fullmatch(r"[0-9]{1,9}(\.0)?", id := str(row.get("id"))) and id not in known:
            row = row | {"id": geneval_id(int(float(id)))}  # a spreadsheet drops the zeros
        samples.setdefault("" if row.get("sample") is None else f"/{row['sample']}", []).append((place, row))
    attempts = [
        _attempt(id + sample, known[id], row, place, folder)
        for sample, own in samples.items()
        for id, (place, row) in by_id(own, known, data).items()
    ]
    order = {id: at for at, id in enumerate(known)}
    return sorted(attempts, key=lambda attempt: order[attempt.case.id])


def _attempt(id: str, case: Case, row: Row, place: str, folder: Path) -> Attempt:
    given = {key: value for key, value in row.items() if value not in (None, "")}
    if words(given.get("prompt", case.text), f"{place}: prompt") != case.text:
        raise InputError(
            f"{place}: the prompt is {brief(row['prompt'])}, but the data's is {brief(case.text)}."
        )
    if "picture" not in given:
        raise InputError(f"{place}: no `picture`, the path of the final picture from {folder}.")
    edits = number(given.get("edits", 0), f"{place}: edits")
    if edits < 0 or not edits.is_integer():
        raise InputError(f"{place}: edits is {brief(row['edits'])}. Give a whole number from 0.")
    if (edits and "before" not in given) or ("before" in given and "edits" not in given):
        raise InputError(f"{place}: give `before`, the first picture, and `edits` together.")
    picture = _picture(given, "picture", place, folder)
    before = _picture(given, "before", place, folder) if "before" in given else picture
    passed = truth(given["passed"], f"{place}: passed") if "passed" in given else None
    page = folder / str(given["page"]) if "page" in given else None
    return Attempt(id, case, before, picture, int(edits), passed, page)


def _picture(row: Mapping[str, object], key: str, place: str, folder: Path) -> Path:
    path = folder / PureWindowsPath(words(row[key], f"{place}: {key}")).as_posix()
    try:
        check_picture(path)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    return path


def _geneval_folders(root: Path) -> list[Placed]:
    rows = []
    for file in sorted(root.glob("*/samples/*")):
        folder = file.parents[1]
        if folder.name.isdigit() and file.stem.isdigit() and file.suffix.lower() in SUFFIXES:
            row = {"id": folder.name, "sample": file.stem, "picture": str(file.relative_to(root))}
            if (about := folder / "metadata.jsonl").is_file():
                metadata = parse_json(read_text(about), about)
                row["prompt"] = metadata.get("prompt", "") if isinstance(metadata, dict) else ""
            rows.append((str(folder), row))
    return rows


def _corebench_files(root: Path) -> list[Placed]:
    return [
        (str(file), {"id": name[1], "sample": name[2], "picture": str(file.relative_to(root))})
        for file in sorted([*root.glob("*"), *root.glob("*/*")])
        if file.suffix.lower() in SUFFIXES and (name := re.fullmatch(r"(\w+-\w+-\w+)(?:-(.+))?", file.stem))
    ]
