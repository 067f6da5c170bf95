"""POST /v1/verify."""

import asyncio
from concurrent.futures import Future
from typing import Any

from fastapi import APIRouter, Request
from starlette.requests import ClientDisconnect

from sightcheck.server.decoding import decoding
from sightcheck.server.model_thread import Judged
from sightcheck.server.schemas import VERIFY_FORM, OneVerdict, SeveralVerdicts, VerifyRequest, documented
from sightcheck.server.service import Serving
from sightcheck.server.uploads import read_asked
from sightcheck.verifier.given import questions_about, with_sizes
from sightcheck.verifier.verdict import several_as_json

FAILURES = {
    413: "Too many bytes, pixels, pictures or claims",
    422: "A picture or a claim is missing or cannot be read",
    429: "The queue is full; see Retry-After",
    502: "vLLM failed",
}

router = APIRouter()


@router.post(
    "/v1/verify",
    operation_id="verify",
    response_model=OneVerdict | SeveralVerdicts,
    response_model_exclude_unset=True,
    **documented(FAILURES, VERIFY_FORM, VerifyRequest.model_json_schema()),
)
async def verify(request: Request, serving: Serving) -> dict[str, Any]:
    """Judge each claim against the pictures taken together, and say where a false one is wrong."""
    asked = await read_asked(request, serving.limits)
    questions = questions_about(asked.pictures, asked.claims)
    judged = await _while_wanted(serving.model.ask(questions), request)
    verdicts = await decoding(with_sizes, judged.verdicts, questions)
    answer = several_as_json(asked.claims, verdicts) if asked.as_list else verdicts[0].as_json()
    return answer | {"model_version": judged.version}


async def _while_wanted(outcome: Future[Judged], request: Request) -> Judged:
    # With the body read, the only message left to receive is that the client has gone.
    answered, gone = asyncio.wrap_future(outcome), asyncio.ensure_future(request.receive())
    either: list[asyncio.Future[Any]] = [answered, gone]
    try:
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if not answered.done():
            raise ClientDisconnect
        return answered.result()
    finally:
        answered.cancel()
        gone.cancel()
