"""What the routes of every kind of job share."""

from typing import TypeVar

from fastapi import HTTPException
from pydantic import BaseModel, Field

from sightcheck.inspection import trace as inspection
from sightcheck.refine import trace as refinement
from sightcheck.server.jobs.queue import Jobs
from sightcheck.server.jobs.store import Record, Status
from sightcheck.server.schemas import documented

SUBMITTING_FAILURES = {429: "The queue is full; see Retry-After", 507: "The jobs' folder cannot be written"}
FINDING = documented({404: "There is no such job, or it has expired"})
PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
INERT = PRIVATE | {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:"}
JobTrace = TypeVar("JobTrace", inspection.Trace, refinement.Trace)


class JobState(BaseModel):
    id: str
    status: Status = Field(description="`done`, `failed` and `cancelled` are final")
    detail: str | None = Field(description="Why it failed")
    model_versions: list[str] = Field(description="Of the verifiers that have judged for it, in order")


def as_served(trace: JobTrace, record: Record) -> JobTrace:
    """With what only the job's record knows: which verifiers judged, and that its service died."""
    if "verifier" in trace.setup.models:
        versions = ", then ".join(record.model_versions)
        trace.setup.models["verifier"] = {"name": "This service's", "version": versions}
    if record.ended and trace.status == "running":
        trace.status = "cancelled"
    return trace


def find(jobs: Jobs, kind: str, id: str, noun: str = "job") -> Record:
    record = jobs.store.read(id)
    if record is None or record.kind != kind:
        raise HTTPException(404, f"There is no such {noun}. It may have expired, or gone with a restart.")
    return record


def cancel(jobs: Jobs, kind: str, id: str) -> Record:
    """A job that has ended stays as it is."""
    if find(jobs, kind, id).ended is None:
        jobs.cancel(id)
    return find(jobs, kind, id)
