"""Limits on bytes and on the queue, applied before a body is held in memory."""

import asyncio
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sightcheck.server.errors import failure
from sightcheck.server.limits import Limits
from sightcheck.server.metrics import Metrics

LINGER_SECONDS = 5
LARGE_PATIENCE = 15  # times the usual wait, for a body that goes to disk


class Admission:
    def __init__(self, app: ASGIApp, limits: Limits, metrics: Metrics, large_route: str) -> None:
        self._app, self._limits, self._large_route = app, limits, large_route
        self._admitted = 0
        metrics.queue.set_function(lambda: self._admitted)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        most, seconds, option = self._limits.bytes, self._limits.upload_seconds, "--max-bytes"
        if scope["path"] == self._large_route:
            most, seconds, option = self._limits.upload_bytes, LARGE_PATIENCE * seconds, "--max-upload-bytes"
        too_large = f"The request has over {most:,} bytes ({option}). Send smaller pictures."
        if scope["method"] == "GET":  # it brings no work, and the probes must answer under any load
            await self._app(scope, receive, send)
        elif int(Headers(scope=scope).get("content-length", 0)) > most:
            await failure(413, too_large)(scope, receive, send)
        elif self._admitted >= self._limits.queue:
            detail = f"The queue is full, with {self._admitted} requests (--max-queue). Try again shortly."
            await failure(429, detail, {"Retry-After": "1"})(scope, receive, send)
        else:
            self._admitted += 1
            try:
                await self._app(scope, self._limited(receive, most, seconds, too_large), send)
            finally:
                self._admitted -= 1

    def _limited(self, receive: Receive, most: int, seconds: float, too_large: str) -> Receive:
        """A chunked body states no length, so it is counted as it comes."""
        received = 0
        deadline: float | None = asyncio.get_running_loop().time() + seconds

        async def limited() -> Message:
            nonlocal deadline, received
            try:
                async with asyncio.timeout_at(deadline):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, f"The body did not arrive within {seconds:g} seconds.") from None
            received += len(message.get("body", b""))
            if received > most:
                raise HTTPException(413, too_large)
            if not message.get("more_body"):
                deadline = None
            return message

        return limited


class Lingering:
    """Sends a refusal at once, then reads on for a moment and discards what comes.

    Closing on a client that is still sending would give it a broken pipe in place of the refusal.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        arriving, refused = True, False

        async def watched() -> Message:
            nonlocal arriving
            message = await receive()
            arriving = message.get("more_body", False)
            return message

        async def left_open(message: Message) -> None:
            nonlocal refused
            if message["type"] == "http.response.start":
                refused = arriving and message["status"] >= 400
            await send({**message, "more_body": True} if refused else message)

        await self._app(scope, watched, left_open)
        if refused:
            with suppress(TimeoutError):
                async with asyncio.timeout(LINGER_SECONDS):
                    while arriving:
                        await watched()
            await send({"type": "http.response.body"})
