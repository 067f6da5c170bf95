"""Open an episode, post its observations, close it, fetch its replay."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Literal, TypeVar

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse, HTMLResponse
from pydantic import BaseModel

from sightcheck.core.traces import TRACE
from sightcheck.navigation import clients
from sightcheck.navigation.agent import Agent
from sightcheck.navigation.casting import layers_of, models_of, name_of
from sightcheck.navigation.page import render_replay
from sightcheck.navigation.request import task_of
from sightcheck.navigation.senses import Robot
from sightcheck.navigation.trace import Trace, read_trace
from sightcheck.server.jobs.answers import PRIVATE, find
from sightcheck.server.jobs.guard import ServedGuard
from sightcheck.server.jobs.job import Job
from sightcheck.server.jobs.store import Record
from sightcheck.server.navigating.bodies import Commanded, EpisodeState, Opening, Posted
from sightcheck.server.navigating.episodes import KIND
from sightcheck.server.navigating.observations import Senses
from sightcheck.server.schemas import documented, inlined_schema
from sightcheck.server.service import Service, Serving
from sightcheck.server.uploads import read_json_body

ROUTE = "/v1/navigate"
MISSING = {404: "There is no such episode, or it has expired"}
OPENING_FAILURES = {
    422: "The task or the robot is not sound",
    429: "Too many episodes are open; see Retry-After",
    502: "The detector cannot be loaded",
    507: "The jobs' folder cannot be written",
}
CLOSING_FAILURES = MISSING | {409: "Another process has it", 429: "It is busy; see Retry-After"}
OBSERVING_FAILURES = CLOSING_FAILURES | {
    409: "The number is not the next, or the episode is not open here",
    413: "Too many bytes, pixels or detections",
    422: "The observation is not sound. The episode is unchanged.",
    502: "A model failed, which ends the episode",
    507: "The jobs' folder cannot be written, which ends the episode",
}
T = TypeVar("T")
Shape = TypeVar("Shape", bound=BaseModel)

router = APIRouter(prefix=ROUTE)


@router.get("/clients/{name}", include_in_schema=False)
async def client(name: Literal["sightcheck_client.py", "sightcheck_habitat.py"]) -> Response:
    return FileResponse(Path(clients.__file__).with_name(name), media_type="text/plain", headers=PRIVATE)


@router.post(
    "", operation_id="navigate", status_code=201, **documented(OPENING_FAILURES, json=inlined_schema(Opening))
)
async def begin(request: Request, response: Response, serving: Serving) -> EpisodeState:
    """Open an episode. Its first observation needs only the pose."""
    opening = await _read(request, Opening, serving)
    state = await _in_thread(serving, lambda: _described(serving, _open(serving, opening)))
    response.headers["Location"] = f"{ROUTE}/{state.id}"
    return state


@router.post(
    "/{id}/observations",
    operation_id="observe",
    **documented(OBSERVING_FAILURES, json=inlined_schema(Posted)),
)
async def observe(id: str, request: Request, serving: Serving) -> Commanded:
    """The next command. Posting the last observation again gives the same command, and takes no step."""
    posted = await _read(request, Posted, serving)
    return await _in_thread(serving, lambda: serving.episodes.observe(_find(serving, id), posted))


@router.get("/{id}", operation_id="episode", **documented(MISSING))
def state(id: str, response: Response, serving: Serving) -> EpisodeState:
    response.headers.update(PRIVATE)
    return _described(serving, id)


@router.delete("/{id}", operation_id="close_episode", **documented(CLOSING_FAILURES))
def close(id: str, serving: Serving) -> EpisodeState:
    """Free its place, if it is still open. Its replay is kept."""
    if _find(serving, id).ended is None:
        serving.episodes.close(id)
    return _described(serving, id)


@router.get("/{id}/page", operation_id="replay", response_class=HTMLResponse, **documented(MISSING))
def page(id: str, serving: Serving) -> Response:
    """The replay, as one file. It has the map once the episode has ended."""
    record = _find(serving, id)
    shown = _trace(serving, record)
    shown.notices += [record.detail] if record.detail else []
    # The page states its own policy, which names its one script.
    return HTMLResponse(render_replay(serving.jobs.store.work_folder(id), shown), headers=PRIVATE)


@router.get("/{id}/trace", operation_id="episode_trace", **documented(MISSING))
def trace(id: str, response: Response, serving: Serving) -> Trace:
    """Each proposal, with its ruling, its steps and its feedback."""
    response.headers.update(PRIVATE)
    return _trace(serving, _find(serving, id))


async def _read(request: Request, shape: type[Shape], service: Service) -> Shape:
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "Send application/json.")
    return await read_json_body(request, shape, service.limits)


async def _in_thread(service: Service, work: Callable[[], T]) -> T:
    return await asyncio.wrap_future(service.episodes.threads.submit(work))


def _open(service: Service, opening: Opening) -> str:
    team = service.navigators
    task, layers = task_of(opening.goal, opening.instruction, opening.max_steps), layers_of(opening.layers)
    detector = None if opening.own_detector else team.detector_beside(service.model)

    def agent_for(job: Job) -> Agent:
        guard = ServedGuard(service, job, holds_off_loading=False) if team.check_stops else None
        models = models_of(name_of(detector) if detector else "the robot's own detector", team.planner, None)
        if guard:
            models["verifier"] = "this service's"
        roles: dict = {"planner": team.planner, "detector": detector, "verifier": guard, "models": models}
        robot = Robot(**opening.robot.model_dump())
        agent = Agent(task, robot, layers=layers, out=job.folder, navdp_url=team.navdp_url, **roles)
        agent.trace.write(job.folder / TRACE)  # the agent writes only once it acts
        return agent

    needs_colour = bool(detector or team.planner or team.navdp_url or team.check_stops)
    return service.episodes.open(agent_for, Senses(opening.own_detector, needs_colour))


def _find(service: Service, id: str) -> Record:
    return find(service.jobs, KIND, id, "episode")


def _trace(service: Service, record: Record) -> Trace:
    trace = read_trace(service.jobs.store.work_folder(record.id))
    if record.model_versions:
        trace.models["verifier"] += f", version {', then '.join(record.model_versions)}"
    return trace


def _described(service: Service, id: str) -> EpisodeState:
    trace = _trace(service, record := _find(service, id))
    return EpisodeState(
        id=id,
        open=record.ended is None,
        status=trace.status,
        detail=record.detail,
        steps=len(trace.steps),
        refusals=len(trace.refusals),
        models=trace.models,
        notices=trace.notices,
    )
