"""Jobs' state and files. All of it is in one folder, so services that share the folder share the jobs."""

import os
import re
import secrets
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from sightcheck.core.files import write_text
from sightcheck.core.progress import say

RECORD, CANCEL, WORK, UPLOADS = "job.json", "cancel", "work", "uploads"
ID = re.compile(r"[0-9a-f]{32}")
# Longer than a network volume caches a file's time, and than two machines' clocks differ.
SILENT_SECONDS = 120
MOST_JOBS = 10_000
LOST = "The service that had this job stopped without finishing it. Submit it again."

Status = Literal["queued", "running", "cancelling", "done", "failed", "cancelled"]


class Record(BaseModel):
    format_version: Literal[1] = 1
    id: str
    kind: str
    status: Status = "queued"
    detail: str | None = None
    model_versions: list[str] = []
    ended: float | None = None  # in Unix time


class JobStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._ended: dict[str, tuple[float, int]] = {}  # time and bytes, which no longer change
        self._unwritten: dict[str, Record] = {}  # ends that a full disk did not take

    def create(self, kind: str) -> Record:
        record = Record(id=secrets.token_hex(16), kind=kind)
        self.save(record)
        # There from the start, since a network volume may go on believing that a file is missing.
        (self._folder / record.id / CANCEL).touch()
        return record

    def save(self, record: Record) -> None:
        """Only the service that runs the job writes this."""
        write_text(self._folder / record.id / RECORD, record.model_dump_json())

    def end(self, record: Record, status: Status, detail: str | None) -> None:
        record.status, record.detail, record.ended = status, detail, time.time()
        try:
            self.save(record)
        except OSError as error:
            self._unwritten[record.id] = record
            say(f"A job's end cannot be written yet: {error.strerror}.")

    def read(self, id: str) -> Record | None:
        if not ID.fullmatch(id):
            return None
        if unwritten := self._unwritten.get(id):
            return unwritten
        try:
            with (self._folder / id / RECORD).open("rb") as file:
                record, heard = Record.model_validate_json(file.read()), os.fstat(file.fileno()).st_mtime
        except (FileNotFoundError, NotADirectoryError, ValidationError):
            return None
        if record.ended is None:
            if time.time() - heard > SILENT_SECONDS:
                record.status, record.detail, record.ended = "failed", LOST, heard
            elif self.is_cancelled(id):
                record.status = "cancelling"
        return record

    def work_folder(self, id: str) -> Path:
        return self._folder / id / WORK

    def upload_folder(self, id: str) -> Path:
        """For what is deleted as soon as the job ends."""
        return self._folder / id / UPLOADS

    def delete(self, id: str) -> None:
        self._unwritten.pop(id, None)
        with suppress(OSError):  # first, so that no poll finds half a job
            (self._folder / id / RECORD).unlink()
        shutil.rmtree(self._folder / id, ignore_errors=True)

    def keep_alive(self, id: str) -> None:
        os.utime(self._folder / id / RECORD)

    def cancel(self, id: str) -> None:
        (self._folder / id / CANCEL).write_text("cancel")

    def is_cancelled(self, id: str) -> bool:
        try:
            return bool((self._folder / id / CANCEL).read_bytes())
        except FileNotFoundError:
            return False

    def sweep(self, keep_seconds: float, most_bytes: int) -> int:
        """Delete ended jobs, oldest first, until the rest are within the limits. Gives their bytes."""
        for record in list(self._unwritten.values()):
            with suppress(OSError):
                self.save(record)
                self._unwritten.pop(record.id, None)
        ended, unfinished = {}, 0
        for id in filter(ID.fullmatch, (entry.name for entry in self._folder.iterdir())):
            with suppress(FileNotFoundError):  # another service swept it first
                if known := self._ended.get(id):
                    ended[id] = known
                elif (at := self._ended_at(id)) is None:
                    unfinished += self._size(id)
                else:
                    ended[id] = at, self._size(id)
        used = unfinished + sum(size for _, size in ended.values())
        for id, (at, size) in sorted(ended.items(), key=lambda item: item[1]):
            if time.time() - at <= keep_seconds and used <= most_bytes and len(ended) <= MOST_JOBS:
                break
            if self._ended_at(id) is not None:  # a silent service may have woken since
                self.delete(id)
                used -= size
            del ended[id]
        self._ended = ended
        return used

    def _ended_at(self, id: str) -> float | None:
        if record := self.read(id):
            return record.ended
        # It is being made, or a crash left it so, or another release wrote it.
        try:
            changed = (self._folder / id).stat().st_mtime
        except FileNotFoundError:
            return 0
        return changed if time.time() - changed > SILENT_SECONDS else None

    def _size(self, id: str) -> int:
        size = 0
        for file in (self._folder / id).rglob("*"):
            with suppress(FileNotFoundError):  # a draft
                size += file.stat().st_size * file.is_file()
        return size
