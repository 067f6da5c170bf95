"""The Prefect server that flows report to. Prefect reads its settings on import, so this comes first."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import urllib3

from sightcheck.cli.flows.children import start_child
from sightcheck.cli.flows.secrecy import without_secrets
from sightcheck.cli.pipeline.locks import BUSY
from sightcheck.core import paths
from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.files import try_lock
from sightcheck.core.progress import say

SECONDS_TO_START, SECONDS_TO_STOP = 300, 30
EMBEDDED = {
    # Relative, since a `?` or `%` in the workspace's path would be read as part of the URL.
    "PREFECT_API_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{paths.PREFECT_HOME}/prefect.db",
    # Leases in memory die with the server, and the slot of a run that was going would never be freed.
    "PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE": "prefect.server.concurrency.lease_storage.filesystem",
    "PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED": "events,flow_runs",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
}


@contextmanager
def prefect_server(port: int = 0, lasting: bool = False) -> Iterator[str]:
    """The API's address: PREFECT_API_URL, or else that of the workspace's own server.

    A `lasting` one has the UI. Other callers share that one, or start one for themselves alone.
    """
    if named := os.environ.get("PREFECT_API_URL"):
        with _using(named, "Unset PREFECT_API_URL to use the workspace's own server."):
            yield named
        return
    paths.PREFECT_HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
    os.environ["PREFECT_HOME"] = str(paths.PREFECT_HOME.resolve())
    with (paths.PREFECT_HOME / "address").open("a+") as address:
        if try_lock(address):
            address.truncate(0)
            with _embedded(port, lasting) as api:
                if lasting:  # one flow's server would end under a second flow that shared it
                    address.write(api)
                    address.flush()
                with _using(api, "The cause is above."):
                    yield api
            return
        if lasting:
            raise SightcheckError("A schedule or a flow is already running in this workspace.")
        address.seek(0)
        if not (api := address.read()):
            raise SightcheckError(BUSY)
    os.environ["PREFECT_API_URL"] = api
    with _using(api, "It may be stopping: try again."):
        yield api


@contextmanager
def _embedded(port: int, with_ui: bool) -> Iterator[str]:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"--port {port}: {os.strerror(error.errno or 0)}. Choose another.") from None
    with listener:
        origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        api = os.environ["PREFECT_API_URL"] = f"{origin}/api"
        own = {
            "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": origin,
            "PREFECT_SERVER_UI_ENABLED": str(with_ui),
            "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(paths.PREFECT_HOME.resolve() / "ui"),
        }
        say("Starting Prefect's server.")
        server = start_child(
            "sightcheck.cli.flows.server_process",
            listener.fileno(),
            pass_fds=[listener.fileno()],
            env=EMBEDDED | os.environ | own,
            stdout=sys.stderr,
        )
    try:
        yield api
    finally:
        try:
            server.communicate(timeout=SECONDS_TO_STOP)  # closes its lifeline
        except subprocess.TimeoutExpired:
            server.kill()
            server.wait()


@contextmanager
def _using(api: str, advice: str) -> Iterator[None]:
    """The first request to the embedded server waits at its socket until it has started."""
    name = f"Prefect at {without_secrets(api)}"
    import httpx  # Prefect's own client; both imports take place while the server starts
    from prefect.exceptions import PrefectHTTPStatusError

    try:
        timeout = urllib3.Timeout(connect=30, read=SECONDS_TO_START)
        urllib3.request("GET", f"{api.rstrip('/')}/health", timeout=timeout, retries=False)
    except urllib3.exceptions.HTTPError:
        raise SightcheckError(f"{name} does not answer. {advice}") from None
    try:
        yield
    except PrefectHTTPStatusError as error:
        status, login = error.response.status_code, " Set PREFECT_API_KEY or PREFECT_API_AUTH_STRING."
        raise SightcheckError(f"{name} answers {status}.{login * (status in (401, 403))}") from None
    except httpx.TransportError:
        raise SightcheckError(f"{name} stopped answering. The next run goes on from here.") from None
