"""The socket, and uvicorn on it."""

import errno
import socket
from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp

from sightcheck.core.errors import InputError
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
        try:
            bound.bind(address)  # without SO_REUSEADDR, so that no second service can bind while this loads
        except OSError:
            bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # a former one's connections linger
            bound.bind(address)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise _in_use(port) from None
        raise InputError(f"Cannot listen on --host {host} --port {port}: {error.strerror}.") from None
    return bound


def _in_use(port: int) -> InputError:
    return InputError(f"Port {port} is in use. Choose another with --port.")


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
        for bound in sockets or ():
            bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # or a restart would have to wait
            try:
                bound.listen()
            except OSError:
                raise _in_use(bound.getsockname()[1]) from None
        await super().startup(sockets)
        self._on_ready()
