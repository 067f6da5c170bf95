"""What every route is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from sightcheck.server.following import Standing
from sightcheck.server.inspecting.inspectors import Inspectors
from sightcheck.server.jobs.queue import Jobs
from sightcheck.server.limits import Limits
from sightcheck.server.metrics import Metrics
from sightcheck.server.model_thread import ModelThread
from sightcheck.server.navigating.episodes import Episodes
from sightcheck.server.navigating.navigators import Navigators
from sightcheck.server.refining.makers import Makers
from sightcheck.verifier.given import GivenPicture, questions_about, with_sizes
from sightcheck.verifier.verdict import Verdict


@dataclass(frozen=True)
class Service:
    model: ModelThread
    standing: Standing
    limits: Limits
    metrics: Metrics
    jobs: Jobs
    makers: Makers
    inspectors: Inspectors
    navigators: Navigators
    episodes: Episodes
    verifies: bool  # without a verifier, it only navigates

    def check_all(
        self,
        images: GivenPicture | Sequence[GivenPicture],
        claims: Sequence[str],
        note_version: Callable[[str], object] = lambda _: None,
    ) -> list[Verdict]:
        """As a Verifier's, for worker threads: it waits its turn, and the current verifier answers."""
        if not (questions := questions_about(images, claims)):
            return []
        judged = self.model.ask(questions).result()
        note_version(judged.version)
        return with_sizes(judged.verdicts, questions)


async def _service(request: Request) -> Service:
    return request.app.state.service


Serving = Annotated[Service, Depends(_service)]
