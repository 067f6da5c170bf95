"""Who may use the service: those who hold its token, or without one, programs on this machine."""

import hmac
import ipaddress
import os
import re

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from sightcheck.core.errors import InputError
from sightcheck.server.errors import failure

TOKEN_VARIABLE = "SIGHTCHECK_TOKEN"
PUBLIC = re.compile(r"/|/healthz|/readyz|/static/[\w.-]+")


def read_token() -> str | None:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()  # a secret made from a file ends in a line break
    if not (token.isascii() and token.isprintable()):
        raise InputError(f"{TOKEN_VARIABLE} has characters that a header cannot carry. Use printable ASCII.")
    return token or None


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Access:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = _unless_holding(self._token, scope) if self._token else _unless_local(Headers(scope=scope))
        await (refusal or self._app)(scope, receive, send)


def _unless_holding(token: str, scope: Scope) -> Response | None:
    if scope["method"] == "GET" and PUBLIC.fullmatch(scope["path"]):
        return None
    scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode(), token.encode()):
        return None
    detail = "The token is missing or wrong. Send the header `Authorization: Bearer TOKEN`."
    return failure(401, detail, {"WWW-Authenticate": "Bearer"})


def _unless_local(headers: Headers) -> Response | None:
    """Any web page can make its visitor's browser post to loopback, or point its own name there."""
    host = headers.get("host", "").lower()
    if not is_loopback(re.sub(r":\d+$", "", host).strip("[]")):
        return failure(403, f"Without {TOKEN_VARIABLE}, the Host must be localhost or a loopback address.")
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return failure(403, "The request came from another site's page.")
    return None
