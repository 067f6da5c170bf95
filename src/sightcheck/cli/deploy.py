"""`sightcheck deploy`."""

import signal
from dataclasses import asdict
from typing import Annotated

import typer

from sightcheck.cli.output import JsonOption, show
from sightcheck.core.errors import InputError


def deploy(
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", min=0, help="To wait for the pods, and again for an undo.")
    ] = 1800,
    as_json: JsonOption = False,
) -> None:
    """Roll out the champion on Kubernetes, and undo that if it fails."""
    from sightcheck.core.tracking import store_name
    from sightcheck.release.kube import connect
    from sightcheck.release.registry import champion, local_params
    from sightcheck.release.rollout import require_shared_store, roll_out

    require_shared_store()
    params = local_params()
    version = champion(params.release.name)
    if version is None:
        raise InputError(f"MLflow at {store_name()} has no champion to deploy. Run `sightcheck promote`.")
    cluster = connect(params.kubernetes.namespace)
    former = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it is undone like Ctrl-C
    try:
        rollout = roll_out(cluster, version.number, timeout, version.name)
    finally:
        signal.signal(signal.SIGTERM, former)
    text = f"The pods {'now' if rollout.changed else 'already'} serve {version.uri}."
    show(text, asdict(rollout), as_json)
