"""An inspection as a job. All that is derived from its uploads stays in its own folder."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from sightcheck.core.errors import InputError
from sightcheck.core.files import write_text
from sightcheck.inspection.graph import graph_for
from sightcheck.inspection.inspector import Inspector
from sightcheck.inspection.page import standing_in_brief
from sightcheck.inspection.photos import Photos, open_photos
from sightcheck.server.inspecting.order import Order
from sightcheck.server.jobs.guard import served_guard
from sightcheck.server.jobs.job import Job
from sightcheck.server.service import Service

PROGRESS = "progress.json"


class Progress(BaseModel):
    format_version: Literal[1] = 1
    photos: int
    described: int = Field(0, description="Of the photos, for the scene graph")
    questions: int
    notices: list[str] = Field(description="What was left out, and why")


def read_progress(folder: Path) -> Progress | None:
    file = folder / PROGRESS
    return Progress.model_validate_json(file.read_bytes()) if file.is_file() else None


def run_inspection(service: Service, order: Order, job: Job) -> None:
    team, cache = service.inspectors, job.uploads / "cache"
    photos = _open(order, cache, service.limits.photos)
    progress = Progress(photos=len(photos), questions=len(order.questions), notices=list(photos.notices))

    def tell(described: int = 0, _: int = 0) -> None:
        progress.described = described
        write_text(job.folder / PROGRESS, progress.model_dump_json())

    tell()
    model = team.model_for_job(service.model)
    with served_guard(service, job, uses_torch=not team.endpoint) as guard:
        graph = None
        if order.method != "multi-frame":
            graph = graph_for(
                photos, model, team.fallback, cache=cache, cancelled=job.should_stop, on_photo=tell
            )
            progress.notices += graph.notices
            tell(len(photos))
        inspector = Inspector(
            photos,
            model=model,
            method=order.method,
            scale=team.scale,
            verifier=guard if team.check_citations else None,
            graph=graph,
            small=team.small,
            out=job.folder,
        )
        for number, question in enumerate(order.questions):
            if job.should_stop():
                return
            trace = inspector.ask(question, number=number, cancelled=job.should_stop)
            service.metrics.answers.labels(standing_in_brief(trace).lower()).inc()


def _open(order: Order, cache: Path, most: int) -> Photos:
    def without_place(text: str) -> str:
        """The client knows its files by their names alone."""
        for place in (f"{order.source}/", f"{order.source.parent}/"):
            text = text.replace(place, "")
        return text

    try:
        photos = open_photos(order.source, cache)
    except InputError as error:
        raise InputError(without_place(str(error))) from None
    if len(photos) > most:
        raise InputError(f"The report has {len(photos):,} photos; the limit is {most:,} (--max-photos).")
    return replace(photos, notices=tuple(map(without_place, photos.notices)))
