"""`sightcheck serve`."""

import json
import os
import signal
import sys
from contextlib import ExitStack
from functools import partial
from typing import Annotated, Any

import typer

from sightcheck.core import paths
from sightcheck.core.errors import InputError
from sightcheck.server.limits import Limits

GENERATOR_HELP = "A diffusers pipeline, or a model at --generator-url. By default the embedded painter."


def _of_job(kind: str, name: str, metavar: str | None, help: str, **limits: Any) -> Any:
    """A variable can stand for the option, so that a pod takes it from a ConfigMap."""
    variable = f"SIGHTCHECK_{kind}_{name}".upper()
    return typer.Option(
        metavar=metavar, help=help, envvar=variable, rich_help_panel=f"For /v1/{kind}", **limits
    )


_maker, _inspector = partial(_of_job, "refine"), partial(_of_job, "inspect")
_navigator = partial(_of_job, "navigate")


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
    max_rate: Annotated[int, typer.Option(min=1, help="Requests a second from one address.")] = Limits.rate,
    generator: Annotated[str | None, _maker("generator", "NAME", GENERATOR_HELP)] = None,
    generator_url: Annotated[str | None, _maker("generator_url", "URL", "Its images API.")] = None,
    editor: Annotated[str | None, _maker("editor", "NAME", "By default the generator edits.")] = None,
    editor_url: Annotated[str | None, _maker("editor_url", "URL", "By default the generator's.")] = None,
    size: Annotated[str | None, _maker("size", "WxH", "Of generated pictures.")] = None,
    steps: Annotated[int | None, _maker("steps", "N", "Denoising steps.")] = None,
    guidance: Annotated[float | None, _maker("guidance", "SCALE", "The guidance scale.")] = None,
    planner: Annotated[str | None, _maker("planner", "NAME", "A chat model. By default, rules.")] = None,
    planner_url: Annotated[str | None, _maker("planner_url", "URL", "Its endpoint.")] = None,
    max_rounds: Annotated[int, typer.Option(min=1, help="Of one refinement.")] = Limits.rounds,
    inspector: Annotated[
        str | None, _inspector("model", "NAME", "A vision model. By default SmolVLM.")
    ] = None,
    inspector_url: Annotated[str | None, _inspector("url", "URL", "Its endpoint.")] = None,
    fallback: Annotated[str | None, _inspector("fallback", "NAME", "Describes what it cannot.")] = None,
    fallback_url: Annotated[str | None, _inspector("fallback_url", "URL", "Its endpoint.")] = None,
    picture_size: Annotated[
        int | None, _inspector("picture_size", "PIXELS", "Of a photo, as shown.", min=64)
    ] = None,
    small: Annotated[bool | None, _inspector("small", None, "Lead its search. By default, under 4B.")] = None,
    scale: Annotated[str | None, _inspector("scale", "NAME", "Of ratings: nbi, or a file.")] = None,
    check_citations: Annotated[bool, _inspector("check_citations", None, "By the served verifier.")] = False,
    max_upload_bytes: Annotated[int, typer.Option(min=1, help="Of one inspection.")] = Limits.upload_bytes,
    max_photos: Annotated[int, typer.Option(min=1, help="Of one inspection.")] = Limits.photos,
    max_questions: Annotated[
        int, typer.Option(min=1, max=1000, help="Of one inspection.")
    ] = Limits.questions,
    max_jobs: Annotated[int, typer.Option(min=1, help="Jobs waiting or running.")] = Limits.jobs,
    max_job_bytes: Annotated[int, typer.Option(min=1, help="Of all jobs' files.")] = Limits.job_bytes,
    job_hours: Annotated[
        float, typer.Option(min=0.01, help="An ended job is kept so long.")
    ] = Limits.job_hours,
    navigation_only: Annotated[
        bool, typer.Option("--navigation-only", help="Serve /v1/navigate alone, which needs no verifier.")
    ] = False,
    navigator: Annotated[
        str | None, _navigator("planner", "NAME", "A chat model. By default, rules.")
    ] = None,
    navigator_url: Annotated[str | None, _navigator("planner_url", "URL", "Its endpoint.")] = None,
    detector: Annotated[str | None, _navigator("detector", "NAME", "By default OWL-ViT.")] = None,
    navdp_url: Annotated[str | None, _navigator("navdp_url", "URL", "A NavDP server, for stairs.")] = None,
    check_stops: Annotated[bool, _navigator("check_stops", None, "By the served verifier.")] = False,
    max_episodes: Annotated[int, _navigator("max_episodes", "N", "Open at once.", min=1)] = Limits.episodes,
    idle_seconds: Annotated[
        float, _navigator("idle_seconds", "SECONDS", "A silent episode is then closed.", min=1)
    ] = Limits.idle_seconds,
    as_json: Annotated[bool, typer.Option("--json", help="Print the address and version as JSON.")] = False,
) -> None:
    """Serve a verifier, and the refinements, inspections and navigation that it guards, over HTTP."""
    from sightcheck.cli.workspace import warn_of_unread_corrections
    from sightcheck.server.access import read_token
    from sightcheck.server.listening import Listener, bind, url_of

    if paths.in_workspace():
        warn_of_unread_corrections()
    if navigation_only and (model or base_url or check_stops):
        raise InputError(
            "--navigation-only loads no verifier, so it takes no --model, --base-url or --check-stops."
        )
    if navdp_url and max_episodes > 1:
        raise InputError(
            "A NavDP server remembers one robot's frames, so --navdp-url needs --max-episodes 1."
        )
    token = read_token()
    # Loading the model takes seconds, so what can be refused without it is refused first.
    with bind(host, port, token) as bound:
        # uvicorn answers the requests that it has, and then passes the signal on to this.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        # MLflow's own patience is minutes, and the next poll is a retry anyway.
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "10")
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")
        from sightcheck.server.app import create_app
        from sightcheck.server.inspecting.inspectors import open_inspectors
        from sightcheck.server.navigating.navigators import open_navigators
        from sightcheck.server.presence import announced
        from sightcheck.server.refining.makers import open_makers
        from sightcheck.server.running import champion_name, open_service

        of_jobs: dict = {"jobs": max_jobs, "job_bytes": max_job_bytes, "job_hours": job_hours}
        of_jobs |= {"upload_bytes": max_upload_bytes, "photos": max_photos, "questions": max_questions}
        of_jobs |= {"episodes": max_episodes, "idle_seconds": idle_seconds}
        limits = Limits(max_bytes, max_pixels, max_claims, max_queue, max_rate, rounds=max_rounds, **of_jobs)
        makers = open_makers(
            generator, generator_url, editor, editor_url, size, steps, guidance, planner, planner_url
        )
        inspectors = open_inspectors(
            inspector, inspector_url, fallback, fallback_url, picture_size, small, scale, check_citations
        )
        navigators = open_navigators(navigator, navigator_url, detector, navdp_url, check_stops)
        teams = makers, inspectors, navigators
        with ExitStack() as stack:
            try:
                opening = open_service(model, base_url, limits, poll_seconds, *teams, not navigation_only)
                service = stack.enter_context(opening)
            except InputError as error:
                if model or navigation_only or paths.VERIFIER.exists():
                    raise
                raise InputError(f"{error}\nRobots need no verifier: add --navigation-only.") from None

            def announce() -> None:
                url, version = url_of(bound), service.model.served.version if service.verifies else None
                if version and model in (None, champion_name()) and paths.PIPELINE.is_file():
                    stack.enter_context(announced(url))
                line = json.dumps({"url": url, "model_version": version})
                print(line if as_json else f"Serving {version or 'navigation'} at {url}", flush=True)

            Listener(create_app(service, token), announce).run([bound])
