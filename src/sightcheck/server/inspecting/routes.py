"""Submit an inspection, poll it, fetch its report, cancel it."""

from functools import partial
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from pydantic import Field

from sightcheck.inspection.folder import GRAPH
from sightcheck.inspection.page.report import BODY, PAGE, render_report
from sightcheck.inspection.trace import Trace, caution, read_traces
from sightcheck.server.inspecting.order import ORDER_FORM, admit_order
from sightcheck.server.inspecting.work import Progress, read_progress, run_inspection
from sightcheck.server.jobs.answers import (
    FINDING,
    PRIVATE,
    SUBMITTING_FAILURES,
    JobState,
    as_served,
    find,
    job_router,
)
from sightcheck.server.jobs.queue import stored
from sightcheck.server.jobs.receiving import receive_form
from sightcheck.server.jobs.store import Record
from sightcheck.server.schemas import documented
from sightcheck.server.service import Service, Serving

KIND, ROUTE = "inspect", "/v1/inspect"
FAILURES = SUBMITTING_FAILURES | {
    413: "Too many bytes, pixels, photos or questions",
    422: "A photo, a question or the method is not sound",
}


class InspectJob(JobState):
    progress: Progress | None = Field(None, description="Null until the photos have been read")
    answers: list[dict[str, Any]] = Field(
        [], description="So far, with the keys of `sightcheck inspect --json`"
    )
    warning: str | None = Field(None, description="Which model answered, and how far to trust it")


def _traces(service: Service, record: Record) -> list[Trace]:
    return [as_served(trace, record) for trace in read_traces(service.jobs.store.work_folder(record.id))]


def _rendered(service: Service, record: Record, whole: bool) -> str:
    if not (traces := _traces(service, record)):
        raise HTTPException(404, "The job has begun no question.")
    progress = read_progress(folder := service.jobs.store.work_folder(record.id))
    return render_report(folder, traces, progress.notices if progress else (), PAGE if whole else BODY)


def _described(service: Service, record: Record) -> InspectJob:
    traces = _traces(service, record)
    return InspectJob(
        **record.model_dump(),
        progress=read_progress(service.jobs.store.work_folder(record.id)),
        answers=[trace.summary() for trace in traces],
        warning=caution(trace.model for trace in traces) if traces else None,
    )


router = job_router(KIND, "inspection", InspectJob, _described, _rendered, "inspection_report")


@router.post("", operation_id="inspect", status_code=202, **documented(FAILURES, ORDER_FORM))
async def submit(request: Request, response: Response, serving: Serving) -> InspectJob:
    """Answer questions about photos or a PDF report, each with a rating and the photos that show it."""
    jobs, limits = serving.jobs, serving.limits
    size = int(request.headers.get("content-length", limits.upload_bytes))
    job = await run_in_threadpool(jobs.reserve, KIND, size)
    try:
        with stored():
            form = await receive_form(request, job.uploads, limits.photos)
            order = await run_in_threadpool(admit_order, form, job.uploads, limits)
    except BaseException:
        await run_in_threadpool(jobs.withdraw, job)
        raise
    record = await run_in_threadpool(jobs.start, job, partial(run_inspection, serving, order))
    response.headers["Location"] = f"{ROUTE}/{record.id}"
    return InspectJob(**record.model_dump())


@router.get("/{id}/graph", operation_id="scene_graph", response_class=FileResponse, **FINDING)
def graph(id: str, serving: Serving) -> Response:
    """The scene graph, in BridgeEQA's format."""
    file = serving.jobs.store.work_folder(find(serving.jobs, KIND, id).id) / GRAPH
    if not file.is_file():
        raise HTTPException(404, "The job has no scene graph.")
    return FileResponse(file, headers=PRIVATE)
