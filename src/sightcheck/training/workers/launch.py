"""Run a stage in this process, or on many workers."""

from collections.abc import Callable

from sightcheck.core.installing import require_extra
from sightcheck.core.sections.policy import ModelParams
from sightcheck.training.job import Job


def launch(work: Callable[[Job], None], job: Job, workers: int, model: ModelParams) -> None:
    if workers == 1:  # Ray takes longer to start than many a stage takes to run
        work(job)
        return
    require_extra("ray", "More than one worker")
    from sightcheck.core.cluster import connected
    from sightcheck.training.workers.driver import drive

    with connected(workers):
        drive(work, job, workers, model)
