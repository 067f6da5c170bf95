"""`sightcheck schedule` and `sightcheck flow`."""

import signal
import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from sightcheck.cli.output import JsonOption, show


def schedule(
    cron: Annotated[
        str | None, typer.Option(metavar="TEXT", help="When to retrain. Default: as in flows/prefect.yaml.")
    ] = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="Of Prefect's UI; 0 takes a free one.")
    ] = 4200,
    as_json: JsonOption = False,
) -> None:
    """Run the flows on their schedule, until stopped."""
    import asyncio

    from sightcheck.cli.flows.secrecy import without_secrets
    from sightcheck.cli.flows.server import prefect_server
    from sightcheck.cli.workspace import require_flows
    from sightcheck.core.params import Params

    require_flows()
    Params.load()  # now, and not at three in the morning
    with prefect_server(port, lasting=True) as api:
        from prefect.runner import Runner

        from sightcheck.cli.flows.deployments import listed_flows

        flows = listed_flows(cron)
        # With no limit here, a tick that comes during a run is cancelled at once instead of waiting.
        runner = Runner(limit=None)
        for listed in flows.values():
            runner.add_deployment(listed.deployment())
        crons = {name: [each.cron for each in listed.schedules] for name, listed in flows.items()}
        lines = [f"{name}: {', '.join(times) or 'on request'}" for name, times in crons.items()]
        ui = without_secrets(api).rstrip("/").removesuffix("/api")
        show("\n".join([f"Prefect is at {ui}", *lines]), {"url": ui, "schedules": crons}, as_json)
        sys.stdout.flush()
        with redirect_stdout(sys.stderr):
            asyncio.run(runner.start())


def flow(
    name: Annotated[str, typer.Argument(metavar="NAME", help="retrain, evaluate or deploy.")],
    as_json: JsonOption = False,
) -> None:
    """Run one flow now."""
    from sightcheck.cli.flows.server import prefect_server
    from sightcheck.cli.workspace import require_flows

    require_flows()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Prefect passes it on when the run has ended
    with prefect_server(), redirect_stdout(sys.stderr):
        from prefect.events.worker import EventsWorker
        from prefect.flows import load_flow_from_entrypoint
        from prefect.logging.handlers import APILogWorker

        from sightcheck.cli.flows.deployments import find_flow, listed_flows
        from sightcheck.cli.flows.run import as_text

        listed = find_flow(listed_flows(), name)
        try:
            summary = load_flow_from_entrypoint(listed.entrypoint)(**listed.parameters) or {}
        finally:  # while the server is still there
            APILogWorker.drain_all()
            EventsWorker.drain_all()
    show(as_text(summary), {"flow": name, "steps": summary}, as_json)
