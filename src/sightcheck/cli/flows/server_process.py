"""Prefect's server, on a socket that the parent has opened."""

import socket
import sys

import uvicorn
from fastapi.middleware.trustedhost import TrustedHostMiddleware

from sightcheck.cli.flows.children import end_with_parent

if __name__ == "__main__":
    end_with_parent()
    from prefect.server.api.server import create_app

    # Whoever can call this API can run code, so a web page must not reach it under a name of its own.
    app = TrustedHostMiddleware(create_app(final=True), allowed_hosts=["127.0.0.1", "localhost"])
    settings = uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=5)
    uvicorn.Server(settings).run([socket.socket(fileno=int(sys.argv[1]))])
