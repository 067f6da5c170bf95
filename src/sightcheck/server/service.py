"""What every route is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from sightcheck.server.following import Standing
from sightcheck.server.limits import Limits
from sightcheck.server.metrics import Metrics
from sightcheck.server.model_thread import ModelThread
from sightcheck.verifier.given import GivenPicture, questions_about, with_sizes
from sightcheck.verifier.verdict import Verdict


@dataclass(frozen=True)
class Service:
    model: ModelThread
    standing: Standing
    limits: Limits
    metrics: Metrics

    def check_all(
        self, images: GivenPicture | Sequence[GivenPicture], claims: Sequence[str]
    ) -> list[Verdict]:
        """As a Verifier's, for worker threads: it waits its turn, and the current verifier answers."""
        questions = questions_about(images, claims)
        return with_sizes(self.model.ask(questions).result().verdicts, questions) if questions else []


async def _service(request: Request) -> Service:
    return request.app.state.service


Serving = Annotated[Service, Depends(_service)]
