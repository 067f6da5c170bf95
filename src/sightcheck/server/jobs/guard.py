"""The served verifier, as a job's guard."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from sightcheck.server.jobs.job import Job
from sightcheck.server.service import Service
from sightcheck.verifier.given import GivenPicture
from sightcheck.verifier.guard import Guard
from sightcheck.verifier.verdict import Verdict

CLAIMS_A_TURN = 16  # so that /v1/verify never waits behind a whole long prompt


@contextmanager
def served_guard(service: Service, job: Job, uses_torch: bool) -> Iterator[Guard]:
    """A job that runs models in this process lets a new verifier load only while it awaits verdicts."""
    if uses_torch:
        with service.model.loading:
            yield ServedGuard(service, job, holds_off_loading=True)
    else:
        yield ServedGuard(service, job, holds_off_loading=False)


@dataclass(frozen=True)
class ServedGuard:
    service: Service
    job: Job
    holds_off_loading: bool

    def check_all(
        self, images: GivenPicture | Sequence[GivenPicture], claims: Sequence[str]
    ) -> list[Verdict]:
        if self.holds_off_loading:
            self.service.model.loading.release()
        try:
            turns = (claims[at : at + CLAIMS_A_TURN] for at in range(0, len(claims), CLAIMS_A_TURN))
            return [one for turn in turns for one in self.service.check_all(images, turn, self.job.judged_by)]
        finally:
            if self.holds_off_loading:
                self.service.model.loading.acquire()
