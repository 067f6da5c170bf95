"""`sightcheck serve`."""

import json
import os
import signal
import sys
from contextlib import ExitStack
from typing import Annotated

import typer

from sightcheck.core import paths
from sightcheck.server.limits import Limits


def serve(
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="A folder, models:/verifier/3, or an alias to follow. "
            "By default models:/verifier@champion, and models/verifier while there is none.",
        ),
    ] = None,
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="A vLLM server that runs the model's export.")
    ] = None,
    host: Annotated[str, typer.Option(help="Any but loopback needs SIGHTCHECK_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    poll_seconds: Annotated[float, typer.Option(min=0.05, max=86400, help="Between looks at the alias.")] = 5,
    max_bytes: Annotated[int, typer.Option(min=1, help="Of one request.")] = Limits.bytes,
    max_pixels: Annotated[int, typer.Option(min=1, help="Of one request's pictures.")] = Limits.pixels,
    max_claims: Annotated[int, typer.Option(min=1, help="In one request.")] = Limits.claims,
    max_queue: Annotated[int, typer.Option(min=1, help="Requests held at once.")] = Limits.queue,
    as_json: Annotated[bool, typer.Option("--json", help="Print the address and version as JSON.")] = False,
) -> None:
    """Serve a verifier over HTTP."""
    from sightcheck.cli.workspace import warn_of_unread_corrections
    from sightcheck.server.access import read_token
    from sightcheck.server.listening import Listener, bind, url_of

    if paths.PIPELINE.is_file() and paths.PARAMS.is_file():
        warn_of_unread_corrections()
    token = read_token()
    # Loading the model takes seconds, so what can be refused without it is refused first.
    with bind(host, port, token) as bound:
        # uvicorn answers the requests that it has, and then passes the signal on to this.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        # MLflow's own patience is minutes, and the next poll is a retry anyway.
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "10")
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")
        from sightcheck.server.app import create_app
        from sightcheck.server.presence import announced
        from sightcheck.server.running import champion_name, open_service

        limits = Limits(max_bytes, max_pixels, max_claims, max_queue)
        with open_service(model, base_url, limits, poll_seconds) as service, ExitStack() as stack:

            def announce() -> None:
                url, version = url_of(bound), service.model.served.version
                if model in (None, champion_name()) and paths.PIPELINE.is_file():
                    stack.enter_context(announced(url))
                line = json.dumps({"url": url, "model_version": version})
                print(line if as_json else f"Serving {version} at {url}", flush=True)

            Listener(create_app(service, token), announce).run([bound])
