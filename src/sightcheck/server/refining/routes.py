"""Submit a refinement, poll it, fetch its pictures, cancel it."""

from functools import partial
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from pydantic import Field

from sightcheck.core.traces import TRACE
from sightcheck.refine.page.rounds import BODY, PAGE, render_rounds
from sightcheck.refine.trace import Round, Status, Trace, read_trace
from sightcheck.server.jobs.answers import (
    FINDING,
    PRIVATE,
    SUBMITTING_FAILURES,
    JobState,
    as_served,
    find,
    job_router,
)
from sightcheck.server.jobs.store import Record
from sightcheck.server.refining.order import ORDER_FORM, ORDER_JSON, read_order
from sightcheck.server.refining.work import run_refinement
from sightcheck.server.schemas import documented
from sightcheck.server.service import Service, Serving

KIND, ROUTE = "refine", "/v1/refine"
FAILURES = SUBMITTING_FAILURES | {
    413: "Too many bytes or pixels",
    422: "The prompt, the picture or a setting is not sound",
}


class RefineJob(JobState):
    passed: bool = Field(False, description="Whether the verifier finds every claim true of the best picture")
    unconfirmed: list[str] = Field([], description="Counts for which the verifier accepts another number too")
    outcome: Status | None = Field(None, description="How the loop stands, or how it ended")
    picture: str | None = Field(None, description="The path of the best picture so far")
    best_round: int | None = None
    notices: list[str] = Field([], description="Reasons to doubt the result")
    models: dict[str, dict[str, str]] = Field({}, description="By role")
    rounds: list[Round] = Field([], description="Each `picture` is a path at this service")


def _trace(service: Service, record: Record) -> Trace | None:
    folder = service.jobs.store.work_folder(record.id)
    return as_served(read_trace(folder), record) if (folder / TRACE).is_file() else None


def _begun(service: Service, record: Record) -> Trace:
    if not (trace := _trace(service, record)):
        raise HTTPException(404, "The job has no rounds.")
    return trace


def _rendered(service: Service, record: Record, whole: bool) -> str:
    return render_rounds(
        service.jobs.store.work_folder(record.id), _begun(service, record), PAGE if whole else BODY
    )


def _described(service: Service, record: Record) -> RefineJob:
    fields: dict[str, Any] = record.model_dump()
    if trace := _trace(service, record):
        for round in trace.rounds:
            round.picture = round.picture and f"{ROUTE}/{record.id}/pictures/{round.number}"
        fields |= {"passed": trace.passed, "outcome": trace.status, "rounds": trace.rounds}
        fields["unconfirmed"] = trace.unconfirmed or []
        fields |= {"notices": trace.notices, "models": trace.setup.models}
        if trace.rounds:
            fields |= {"picture": trace.rounds[trace.best].picture, "best_round": trace.best}
    return RefineJob(**fields)


router = job_router(KIND, "refinement", RefineJob, _described, _rendered, "rounds_page")


@router.post("", operation_id="refine", status_code=202, **documented(FAILURES, ORDER_FORM, ORDER_JSON))
async def submit(request: Request, response: Response, serving: Serving) -> RefineJob:
    """Generate a picture, or take the given one, and repair what departs from the prompt."""
    serving.jobs.refuse_if_full()  # before the body is read
    work = partial(run_refinement, serving, await read_order(request, serving.limits, serving.makers))
    record = await run_in_threadpool(serving.jobs.submit, KIND, work)
    response.headers["Location"] = f"{ROUTE}/{record.id}"
    return RefineJob(**record.model_dump())


@router.get("/{id}/pictures/{number}", operation_id="round_picture", response_class=FileResponse, **FINDING)
def picture(id: str, number: int, serving: Serving) -> Response:
    """That round's picture, at its full size. Round 0 is the first picture."""
    rounds = _begun(serving, find(serving.jobs, KIND, id)).rounds
    if not 0 <= number < len(rounds) or not (file := rounds[number].picture):
        raise HTTPException(404, "That round has no picture.")
    return FileResponse(serving.jobs.store.work_folder(id) / file, headers=PRIVATE)
