"""The socket, and uvicorn on it."""

import errno
import socket
from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp

from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.server.access import TOKEN_VARIABLE, is_loopback

# Longer than proxies keep an idle connection, so that none sends a request on one that is closing.
KEEP_ALIVE_SECONDS = 75


def bind(host: str, port: int, token: str | None) -> socket.socket:
    """Connections are refused until a `Listener` runs on it."""
    if not token and not is_loopback(host):
        raise InputError(
            f"--host {host}: other machines could use the service. Set {TOKEN_VARIABLE} to a secret first."
        )
    try:
        family, kind, protocol, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        bound = socket.socket(family, kind, protocol)
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        bound.bind(address)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SightcheckError(f"Port {port} is in use. Choose another with --port.") from None
        raise InputError(f"Cannot listen on --host {host} --port {port}: {error.strerror}.") from None
    return bound


def url_of(bound: socket.socket) -> str:
    host, port, *_ = bound.getsockname()
    return f"http://[{host}]:{port}" if bound.family == socket.AF_INET6 else f"http://{host}:{port}"


class Listener(uvicorn.Server):
    """On SIGTERM or Ctrl-C it takes no more connections, and answers the requests that it has."""

    def __init__(self, app: ASGIApp, on_ready: Callable[[], None]) -> None:
        # With no lifespan and no WebSockets, the middleware sees only HTTP.
        plain: dict = {"lifespan": "off", "ws": "none", "log_level": "warning", "server_header": False}
        super().__init__(uvicorn.Config(app, timeout_keep_alive=KEEP_ALIVE_SECONDS, **plain))
        self._on_ready = on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_ready()
