"""What the routes of every kind of job share."""

from collections.abc import Callable
from typing import TypeVar

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field

from sightcheck.inspection import trace as inspection
from sightcheck.refine import trace as refinement
from sightcheck.server.jobs.queue import Jobs
from sightcheck.server.jobs.store import Record, Status
from sightcheck.server.schemas import documented
from sightcheck.server.service import Service, Serving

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


def job_router(
    kind: str,
    noun: str,
    state: type[JobState],
    describe: Callable[[Service, Record], JobState],
    render: Callable[[Service, Record, bool], str],
    page_operation: str,
) -> APIRouter:
    """The routes that poll, cancel and show a job. `render` is told whether to give a whole page."""
    router = APIRouter(prefix=f"/v1/{kind}")

    @router.get("/{id}", operation_id=f"poll_{noun}", response_model=state, **FINDING)
    def poll(id: str, response: Response, serving: Serving) -> JobState:
        """The job's status, and its results so far."""
        response.headers.update(PRIVATE)
        return describe(serving, find(serving.jobs, kind, id))

    @router.delete("/{id}", operation_id=f"cancel_{noun}", response_model=state, **FINDING)
    def stop(id: str, serving: Serving) -> JobState:
        """A queued job ends at once, and a running one after its step. Its results are kept."""
        if find(serving.jobs, kind, id).ended is None:
            serving.jobs.cancel(id)
        return describe(serving, find(serving.jobs, kind, id))

    @router.get("/{id}/page", operation_id=page_operation, response_class=HTMLResponse, **FINDING)
    def page(id: str, serving: Serving) -> Response:
        """The results so far, as one file that holds its pictures."""
        return HTMLResponse(render(serving, find(serving.jobs, kind, id), True), headers=INERT)

    @router.get("/{id}/body", include_in_schema=False)
    def body(id: str, serving: Serving) -> Response:
        """The same, for the tab."""
        return HTMLResponse(render(serving, find(serving.jobs, kind, id), False), headers=INERT)

    return router
