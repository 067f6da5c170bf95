"""Every failure is `{"detail": "a sentence"}`, and none sends the request's content back."""

import os
from collections.abc import Mapping

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.pictures import TooManyPixels
from sightcheck.core.reading.faults import Invalid, first_fault

LONGEST_DETAIL = 500
CLIENT_GONE = 499  # nginx's status for it; only the metrics see it
STATUSES = {TooManyPixels: 413, InputError: 422, SightcheckError: 502}


def failure(status: int, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": detail[:LONGEST_DETAIL]}, status, headers)


def unforeseen(error: Exception) -> str:
    """Without the error's own text, which may hold a secret."""
    cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else type(error).__name__
    return f"The service failed ({cause}). Its log has the details."


def body_fault(error: Invalid) -> str:
    return f"{first_fault(error, 'The body')}."


def answer_failures(app: FastAPI) -> None:
    @app.exception_handler(SightcheckError)
    async def known(_: Request, error: SightcheckError) -> JSONResponse:
        return failure(next(STATUSES[kind] for kind in STATUSES if isinstance(error, kind)), str(error))

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        return failure(422, body_fault(error))

    @app.exception_handler(ClientDisconnect)
    async def gone(_: Request, __: ClientDisconnect) -> JSONResponse:
        return failure(CLIENT_GONE, "The client left.")

    @app.exception_handler(Exception)
    async def unexpected(_: Request, error: Exception) -> JSONResponse:
        return failure(500, unforeseen(error), {"Connection": "close"})  # as uvicorn then does
