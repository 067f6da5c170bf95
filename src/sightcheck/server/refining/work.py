"""A refinement as a job."""

from sightcheck.core.errors import SightcheckError
from sightcheck.refine.loop import refine
from sightcheck.server.jobs.guard import served_guard
from sightcheck.server.jobs.job import Job
from sightcheck.server.refining.order import Order
from sightcheck.server.service import Service


def run_refinement(service: Service, order: Order, job: Job) -> None:
    makers = service.makers
    with served_guard(service, job, makers.use_torch) as guard:
        refinement = refine(
            order.prompt,
            order.picture,
            job.folder,
            generator=makers.generator,
            editor=makers.editor,
            planner=makers.planner,
            verifier=guard,
            strategy=order.strategy,
            rounds=order.budget(service.limits),
            seed=order.seed,
            cancelled=job.should_stop,
        )
    if refinement.error:
        raise SightcheckError(refinement.error)
