"""A limit on each client's requests in a second, whatever their route and whether or not they are allowed."""

from collections import Counter
from time import monotonic

from starlette.types import ASGIApp, Receive, Scope, Send

from sightcheck.server.errors import failure

PROBES = ("/healthz", "/readyz")


class RateLimit:
    def __init__(self, app: ASGIApp, most: int) -> None:
        self._app, self._most = app, most
        self._second, self._counts = 0, Counter[str]()  # emptied each second, so it cannot grow

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (second := int(monotonic())) != self._second:
            self._second, self._counts = second, Counter()
        address, _ = scope["client"] or ("", 0)
        self._counts[address] += 1
        if self._counts[address] > self._most and scope["path"] not in PROBES:
            detail = f"Over {self._most:,} requests in a second from one address (--max-rate). Slow down."
            await failure(429, detail, {"Retry-After": "1"})(scope, receive, send)
        else:
            await self._app(scope, receive, send)
