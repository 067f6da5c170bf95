"""One job, as its work sees it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from sightcheck.server.jobs.store import JobStore, Record, Status

Ending = tuple[Status, str | None]
CANCELLED: Ending = ("cancelled", None)


@dataclass(eq=False)
class Job:
    record: Record
    store: JobStore
    upload_bytes: int = 0  # at most
    work: Callable[["Job"], None] = field(init=False)  # it writes in `folder`, and raises if it fails
    cut_short: Ending | None = None  # why it should stop
    obeyed: bool = False

    @property
    def folder(self) -> Path:
        return self.store.work_folder(self.record.id)

    @property
    def uploads(self) -> Path:
        return self.store.upload_folder(self.record.id)

    def should_stop(self) -> bool:
        """The work asks between its steps, and returns when this is true."""
        if not self.cut_short and self.store.is_cancelled(self.record.id):
            self.cut_short = CANCELLED
        self.obeyed = self.cut_short is not None
        return self.obeyed

    def judged_by(self, version: str) -> None:
        if self.record.ended is None and version not in self.record.model_versions:
            self.record.model_versions.append(version)
            self.store.save(self.record)
