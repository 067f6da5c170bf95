"""A run's folder: what the run is, and one line for each sample, written as it comes."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import IO, Any

from sightcheck.core.errors import InputError
from sightcheck.core.files import read_json, try_lock, write_json
from sightcheck.core.output_folders import changed_settings, claim_folder

VERSION = 1
SAMPLES, SETUP = "samples.jsonl", "setup.json"
Row = dict[str, Any]


class RunLog:
    """A sample's last line counts. One with the key `error` holds no answer."""

    def __init__(self, file: IO[bytes], rows: dict[str, Row]) -> None:
        self._file, self._turn, self.rows = file, Lock(), rows

    def add(self, id: str, row: Mapping[str, Any]) -> None:
        line = json.dumps({"version": VERSION, "id": id, **row}, allow_nan=False)
        with self._turn:
            self._file.write(line.encode() + b"\n")
            self._file.flush()
            self.rows[id] = json.loads(line)  # as a resumed run would see it

    def answered(self, id: str) -> bool:
        return id in self.rows and "error" not in self.rows[id]


@contextmanager
def open_log(folder: Path, setup: Mapping[str, Any]) -> Iterator[RunLog]:
    """Holds the folder for this process. Nothing in it changes unless it belongs to the same setup."""
    claim_folder(folder, SAMPLES, others=())
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / SAMPLES).open("a+b") as file:
        if not try_lock(file):  # a file's lock, unlike a folder's, holds on a network disk
            raise InputError(f"{folder}: another run is writing here. Wait, or use another folder.")
        rows, whole = _read(file, folder / SAMPLES)
        stamped = json.loads(json.dumps({"version": VERSION, **setup}))
        if any("error" not in row for row in rows.values()):
            _require_same(folder, stamped)
        else:  # a mistyped model or address has left nothing to keep
            rows, whole = {}, 0
            write_json(folder / SETUP, stamped)
        file.truncate(whole)
        yield RunLog(file, rows)
        os.fsync(file.fileno())


def _read(file: IO[bytes], path: Path) -> tuple[dict[str, Row], int]:
    """The rows, and the length of the whole lines. Only the last can be torn, by a kill."""
    file.seek(0)
    rows, whole = {}, 0
    start = json.dumps({"version": VERSION}).encode()[:-1] + b","
    for number, line in enumerate(file, start=1):
        if not line.endswith(b"\n") and start.startswith(line[: len(start)]):
            break
        whole += len(line)
        if not line.strip():
            continue
        try:
            row = json.loads(line)
            if row["version"] != VERSION:
                raise ValueError
            rows[row["id"]] = row
        except (ValueError, KeyError, TypeError):
            raise InputError(
                f"{path}, line {number}: not a sample of a run in format version {VERSION}. "
                "Remove the line to ask that sample again, or use another folder."
            ) from None
    return rows, whole


def _require_same(folder: Path, setup: Row) -> None:
    try:
        before = dict(read_json(folder / SETUP))
    except (FileNotFoundError, ValueError, TypeError):
        raise InputError(
            f"{folder / SETUP}: missing or damaged, so what made {SAMPLES} is unknown. Use another folder."
        ) from None
    changes = [
        f"{key} was {json.dumps(before.get(key))} and is now {json.dumps(setup.get(key))}"
        for key in changed_settings(before, setup)
    ]
    if changes:
        raise InputError(
            f"{folder} holds the answers of another run: {'; '.join(changes)}. "
            "Use another folder, or delete this one to start again."
        )
