"""The service, from loading its model to its last answer."""

from collections.abc import Iterator
from contextlib import contextmanager

from sightcheck.core import paths
from sightcheck.core.model_names import is_registered
from sightcheck.release.registry import ALIAS, local_params
from sightcheck.server.following import Follower
from sightcheck.server.inspecting.inspectors import Inspectors
from sightcheck.server.jobs.queue import open_jobs
from sightcheck.server.limits import Limits
from sightcheck.server.metrics import Metrics
from sightcheck.server.model_thread import ModelThread
from sightcheck.server.refining.makers import Makers
from sightcheck.server.service import Service


def champion_name() -> str:
    return f"models:/{local_params().release.name}@{ALIAS}"


@contextmanager
def open_service(
    name: str | None,
    base_url: str | None,
    limits: Limits,
    poll_seconds: float,
    makers: Makers | None = None,
    inspectors: Inspectors | None = None,
) -> Iterator[Service]:
    """With no name: the champion, and the workspace's own verifier until there is one."""
    metrics = Metrics()
    model = ModelThread(metrics)
    follower = Follower(model, base_url, metrics)
    try:
        if name is None:
            name = champion_name()
            follower.serve_alias_or(name, paths.VERIFIER)
        else:
            follower.serve(name)
        if is_registered(name) and "@" in name:
            follower.follow(name, poll_seconds)
        with open_jobs(limits, metrics) as jobs:
            yield Service(
                model,
                follower.standing,
                limits,
                metrics,
                jobs,
                makers or Makers(),
                inspectors or Inspectors(),
            )
    finally:
        follower.stop()
        model.stop()
