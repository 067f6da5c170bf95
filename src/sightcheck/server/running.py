"""The service, from loading its model to its last answer."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from sightcheck.core import paths
from sightcheck.core.model_names import is_registered
from sightcheck.release.registry import ALIAS, local_params
from sightcheck.server.following import Follower
from sightcheck.server.inspecting.inspectors import Inspectors
from sightcheck.server.jobs.queue import open_jobs
from sightcheck.server.limits import Limits
from sightcheck.server.metrics import Metrics
from sightcheck.server.model_thread import ModelThread
from sightcheck.server.navigating.episodes import Episodes
from sightcheck.server.navigating.navigators import Navigators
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
    navigators: Navigators | None = None,
    verifies: bool = True,
) -> Iterator[Service]:
    """With no name: the champion, and the workspace's own verifier until there is one."""
    metrics = Metrics()
    with ExitStack() as stack:
        stack.callback((model := ModelThread(metrics)).stop)
        stack.callback((follower := Follower(model, base_url, metrics)).stop)
        if verifies:
            _serve(follower, name, poll_seconds)
        jobs = stack.enter_context(open_jobs(limits, metrics))
        stack.callback((episodes := Episodes(jobs.store, limits, metrics)).stop)
        teams = makers or Makers(), inspectors or Inspectors(), navigators or Navigators()
        yield Service(model, follower.standing, limits, metrics, jobs, *teams, episodes, verifies)


def _serve(follower: Follower, name: str | None, poll_seconds: float) -> None:
    if name is None:
        name = champion_name()
        follower.serve_alias_or(name, paths.VERIFIER)
    else:
        follower.serve(name)
    if is_registered(name) and "@" in name:
        follower.follow(name, poll_seconds)
