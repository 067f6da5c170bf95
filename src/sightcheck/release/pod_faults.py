"""Why a pod is not running, from what the scheduler and the kubelet wrote in its status."""

from sightcheck.release.kube import Object

STARTING = ("ContainerCreating", "PodInitializing")
RESTARTS = 3  # fewer may be a passing fault, such as MLflow starting too
LAST_WORDS = 600  # characters of a crashed container's log


def waiting_reasons(pod: Object) -> list[str]:
    reasons = [
        f"cannot be scheduled: {condition.get('message', condition.get('reason'))}"
        for condition in pod["status"].get("conditions", [])
        if condition["type"] == "PodScheduled" and condition["status"] == "False"
    ]
    for container in _containers(pod):
        waiting = container["state"].get("waiting", {})
        crash = container.get("lastState", {}).get("terminated")
        if waiting.get("reason") == "CrashLoopBackOff" and crash:
            ending = f"{crash.get('reason', 'Error')}, exit status {crash['exitCode']}"
            last_words = crash.get("message", "").strip()[-LAST_WORDS:]
            reasons.append(f"{container['name']} keeps crashing ({ending}): {last_words}".removesuffix(": "))
        elif "reason" in waiting and waiting["reason"] not in STARTING:
            reason = f"{container['name']} is in {waiting['reason']}: {waiting.get('message', '')}"
            reasons.append(reason.removesuffix(": "))
    return reasons


def is_hopeless(pod: Object) -> bool:
    """A missing node or image may still come, so those do not count."""
    for container in _containers(pod):
        reason = container["state"].get("waiting", {}).get("reason")
        if reason == "InvalidImageName" or (
            reason == "CrashLoopBackOff" and container["restartCount"] >= RESTARTS
        ):
            return True
    return False


def _containers(pod: Object) -> list[Object]:
    return pod["status"].get("initContainerStatuses", []) + pod["status"].get("containerStatuses", [])
