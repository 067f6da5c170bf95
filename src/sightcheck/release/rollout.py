"""Move the verifier's pods to a model version, or back to the last healthy one."""

import time
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.progress import say
from sightcheck.core.tracking import store_name
from sightcheck.release import deployment
from sightcheck.release.deployment import Deployment, repin, version_on
from sightcheck.release.kube import Cluster, KubernetesError, Object
from sightcheck.release.pod_faults import is_hopeless, waiting_reasons

POLL_SECONDS = 2.0
STALLED = "ProgressDeadlineExceeded"


@dataclass(frozen=True)
class Rollout:
    version: int
    former: int | None  # the healthy version before
    changed: bool


class Superseded(SightcheckError):
    """Another deploy has pinned its own version, and answers for the pods now."""


def require_shared_store() -> None:
    if urlsplit(store_name()).scheme.partition("+")[0] in ("", "file", "sqlite"):
        raise InputError(
            f"{store_name()} is a file here. Pods fetch a version from the cluster's MLflow, where its "
            "numbers name other models. Set MLFLOW_TRACKING_URI to the cluster's MLflow."
        )


def roll_out(cluster: Cluster, version: int, timeout: float, model_name: str = "verifier") -> Rollout:
    """Returns once every pod serves the version. A failure or an interrupt pins the healthy version again."""
    before = deployment.read(cluster)
    before.require_able_to_serve(model_name)
    try:
        before = repin(cluster, lambda _: version)
        _wait(cluster, version, timeout, before)
    except Superseded:
        raise
    except SightcheckError as error:
        raise SightcheckError(
            f"Version {version} did not roll out. {error}\n{_undo(cluster, version, timeout)}"
        ) from None
    except BaseException:
        say(_undo(cluster, version, timeout=None))
        raise
    with suppress(KubernetesError):  # the pods serve it all the same, and the next deploy sees that
        repin(cluster, lambda now: now.pinned)  # notes the version as healthy
    return Rollout(version, before.healthy, changed=(before.pinned, before.healthy) != (version, version))


def _undo(cluster: Cluster, version: int, timeout: float | None) -> str:
    """Says how things stand afterwards. With no timeout, it does not wait for the pods."""
    try:
        failed = repin(cluster, lambda now: now.healthy if now.pinned == version else now.pinned)
    except SightcheckError as error:
        return f"It could not be undone, so run `sightcheck deploy` again. {error}"
    if failed.pinned != version:
        return (
            f"The pods are pinned to version {failed.pinned}." if failed.pinned else "No version is pinned."
        )
    if failed.healthy is None:
        return "No version was healthy before it, so none is pinned now."
    if failed.healthy == version:
        return "It stays pinned, as the last version that was healthy."
    undone = f"The pods are pinned to version {failed.healthy} again"
    if timeout is None:
        return f"{undone}."
    try:
        _wait(cluster, failed.healthy, timeout, failed)
    except SightcheckError as error:
        return f"{undone}, but not all serve it. {error}"
    return f"{undone}, and serve it."


def _wait(cluster: Cluster, version: int, timeout: float, before: Deployment) -> None:
    deadline, said = time.monotonic() + timeout, ""
    while True:
        try:
            now = deployment.read(cluster)
            if now.pinned != version:
                raise Superseded(f"Another deploy replaced version {version} with {now.pinned or 'none'}.")
            if not now.waits_for:
                return
            pods = _pods(cluster, now, version)
            state = _state(now, pods)
            if any(map(is_hopeless, pods)):
                raise SightcheckError(f"A pod cannot start: {state}")
            # A stall that an earlier rollout left stays in the status until this one makes progress.
            if now.condition(STALLED) not in (None, before.condition(STALLED)):
                raise SightcheckError(f"It passed the Deployment's progress deadline: {state}")
        except KubernetesError as error:
            if not error.may_pass:
                raise
            state = str(error)
        if time.monotonic() >= deadline:
            raise SightcheckError(f"It timed out after {timeout:g} s: {state}")
        if state != said:
            say(f"Waiting for version {version}: {state}")
            said = state
        time.sleep(POLL_SECONDS)


def _pods(cluster: Cluster, now: Deployment, version: int) -> list[Object]:
    pods = cluster.request("GET", cluster.path("v1", "pods"), labelSelector=now.selector)["items"]
    return [pod for pod in pods if version_on(pod) == version and "deletionTimestamp" not in pod["metadata"]]


def _state(now: Deployment, pods: list[Object]) -> str:
    reasons = [f"Pod {pod['metadata']['name']}: {reason}" for pod in pods for reason in waiting_reasons(pod)]
    if refusal := now.condition("FailedCreate"):  # such as a full quota
        reasons.append(refusal["message"])
    return "\n  ".join([f"{now.waits_for}.", *reasons])
