"""The RayJob for a stage."""

import math
import os
import shlex
from pathlib import Path

from sightcheck.core.params import Params
from sightcheck.core.privacy import NO_TELEMETRY
from sightcheck.release.kube import Object
from sightcheck.release.rayjob.order import short_hash

API = "ray.io/v1"
STORE, WORKSPACE, ATTEMPT, PODS = (f"sightcheck/{name}" for name in ("store", "workspace", "attempt", "pods"))
RAY_VERSION = "2.61.0"  # the oldest that sightcheck takes; KubeRay asks before it turns tokens on
USER = 1000  # as in k8s/Dockerfile
# The stage gives up first, while there are still pods to ask why.
START_GRACE_SECONDS = 120
SECRET_KEYS = (
    *("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_ENDPOINT_URL", "AWS_DEFAULT_REGION"),
    *("HF_TOKEN", "VLLM_API_KEY", "SIGHTCHECK_JUDGE_API_KEY"),
)
BOOTSTRAP = "ray_bootstrap_config.yaml"


def manifest(params: Params, stage: str, name: str, attempt: str) -> Object:
    settings = params.kubernetes.rayjob
    first, *others = workers_of_pods(params, stage)
    # The head is one of the GPU pods: a lone worker runs in the entrypoint's own process.
    cluster: Object = {
        "rayVersion": RAY_VERSION,
        "authOptions": {"mode": "token"},  # or any pod could run code on the head
        "headGroupSpec": {"rayStartParams": {}, "template": _pod(params, first, attempt)},
    }
    if others:
        counts = dict.fromkeys(("replicas", "minReplicas", "maxReplicas"), len(others))
        template = _pod(params, others[0], attempt)
        cluster["workerGroupSpecs"] = [
            {"groupName": "workers", **counts, "rayStartParams": {}, "template": template}
        ]
    labels = {
        STORE: short_hash(settings.store),
        # A queued experiment runs in a temporary copy, and DVC_ROOT names the real workspace.
        WORKSPACE: short_hash(Path(os.environ.get("DVC_ROOT", ".")).resolve()),
        PODS: short_hash((settings, first, others)),
        ATTEMPT: attempt,
    }
    command = ["python", "-P", "-m", "sightcheck.release.rayjob.entrypoint", settings.store, name, attempt]
    return {
        "apiVersion": API,
        "kind": "RayJob",
        "metadata": {"name": name, "labels": labels},
        "spec": {
            "entrypoint": shlex.join(command),
            "submissionMode": "HTTPMode",  # no submitter pod, whose eviction would fail a healthy job
            "shutdownAfterJobFinishes": True,
            "preRunningDeadlineSeconds": math.ceil(settings.start_minutes * 60) + START_GRACE_SECONDS,
            "activeDeadlineSeconds": math.ceil(settings.max_hours * 3600),
            "rayClusterSpec": cluster,
        },
    }


def workers_of_pods(params: Params, stage: str) -> list[int]:
    """The head's come first, and take what does not fill a pod."""
    most = params.kubernetes.rayjob.workers_per_pod
    full, rest = divmod(getattr(params, stage).workers - 1, most)
    return [rest + 1] + [most] * full


def _pod(params: Params, workers: int, attempt: str) -> Object:
    settings = params.kubernetes.rayjob
    resources = {
        "cpu": str(workers * settings.cpus_per_worker),
        "memory": f"{workers * settings.gib_per_worker}Gi",
    }
    variables = NO_TELEMETRY | {"HOME": "/tmp", "OMP_NUM_THREADS": str(settings.cpus_per_worker)}
    own_annotation = {"path": BOOTSTRAP, "fieldRef": {"fieldPath": f"metadata.annotations['{BOOTSTRAP}']"}}
    volumes: list[Object] = [
        {"name": "scratch", "emptyDir": {}},
        {"name": "shared-mem", "emptyDir": {"medium": "Memory"}},
        # Without this file in its home, Ray asks the metadata addresses of three clouds where it is.
        {"name": "bootstrap", "downwardAPI": {"items": [own_annotation]}},
    ]
    mounts = [
        {"name": "scratch", "mountPath": "/tmp"},
        {"name": "shared-mem", "mountPath": "/dev/shm"},
        {"name": "bootstrap", "mountPath": f"/tmp/{BOOTSTRAP}", "subPath": BOOTSTRAP},
    ]
    tolerations = []
    if params.model.device != "cpu":
        resources["nvidia.com/gpu"] = str(workers)
        tolerations.append({"key": "nvidia.com/gpu", "operator": "Exists", "effect": "NoSchedule"})
    if settings.volume:
        volumes.append({"name": "shared", "persistentVolumeClaim": {"claimName": settings.volume}})
        mounts.append({"name": "shared", "mountPath": settings.mount})
    variables["HF_HOME"] = str(Path(settings.mount if settings.volume else "/tmp", "huggingface"))
    secrets = [
        {"name": key, "valueFrom": {"secretKeyRef": {"name": settings.secret, "key": key, "optional": True}}}
        for key in SECRET_KEYS
    ]
    container = {
        "name": "ray",
        "image": settings.image,
        "workingDir": "/tmp",
        "env": [*({"name": name, "value": value} for name, value in variables.items()), *secrets],
        "resources": {"requests": resources, "limits": resources},
        "volumeMounts": mounts,
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
    }
    return {
        "metadata": {"labels": {ATTEMPT: attempt}, "annotations": {BOOTSTRAP: "{}"}},
        "spec": {
            "automountServiceAccountToken": False,
            "enableServiceLinks": False,
            "nodeSelector": settings.node_selector,
            "tolerations": tolerations,
            "securityContext": {
                "runAsNonRoot": True,
                **dict.fromkeys(("runAsUser", "runAsGroup", "fsGroup"), USER),
                "fsGroupChangePolicy": "OnRootMismatch",
                "seccompProfile": {"type": "RuntimeDefault"},
            },
            "containers": [container],
            "volumes": volumes,
        },
    }
