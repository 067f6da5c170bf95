"""RayJobs, as the API server has them."""

from collections.abc import Iterator
from dataclasses import dataclass

from sightcheck.core.errors import SightcheckError
from sightcheck.release.kube import Cluster, KubernetesError, Object
from sightcheck.release.pod_faults import waiting_reasons
from sightcheck.release.rayjob.manifest import API, ATTEMPT, STORE


@dataclass(frozen=True)
class RayJob:
    name: str
    uid: str
    labels: dict[str, str]
    status: Object
    deleted: bool  # and KubeRay has yet to let go of it

    @classmethod
    def of(cls, found: Object) -> "RayJob":
        about = found["metadata"]
        labels, status = about.get("labels", {}), found.get("status", {})
        return cls(about["name"], about["uid"], labels, status, "deletionTimestamp" in about)

    @property
    def started(self) -> bool:
        return self.status.get("jobStatus") == "RUNNING"

    @property
    def succeeded(self) -> bool:
        return self.status.get("jobStatus") == "SUCCEEDED"

    @property
    def failed(self) -> bool:
        """Past a deadline, or with its cluster gone, jobStatus stays as it last was."""
        return not self.succeeded and (
            self.status.get("jobStatus") in ("FAILED", "STOPPED")
            or self.status.get("jobDeploymentStatus") in ("Complete", "Failed", "ValidationFailed")
        )

    @property
    def state(self) -> str:
        parts = (self.status.get(key) for key in ("jobDeploymentStatus", "jobStatus", "reason"))
        return ", ".join(filter(None, parts))


class RayJobs:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._path = cluster.path(API, "rayjobs")

    def create(self, manifest: Object, **query: str) -> RayJob:
        return RayJob.of(self._cluster.request("POST", self._path, manifest, **query))

    def find(self, name: str) -> RayJob | None:
        found = self._cluster.find(f"{self._path}/{name}")
        return RayJob.of(found) if found else None

    def sharing_a_store(self, manifest: Object) -> list[RayJob]:
        selector = f"{STORE}={manifest['metadata']['labels'][STORE]}"
        try:
            listed = self._cluster.request("GET", self._path, labelSelector=selector)
        except KubernetesError as error:
            if error.status == 404:
                raise SightcheckError("The cluster knows no RayJobs. Install KubeRay 1.6 or later.") from None
            raise
        return [RayJob.of(found) for found in listed["items"]]

    def delete(self, name: str) -> None:
        """Its Ray cluster and pods go with it."""
        try:
            self._cluster.request("DELETE", f"{self._path}/{name}", propagationPolicy="Background")
        except KubernetesError as error:
            if error.status != 404:
                raise

    def how_to_delete(self, name: str) -> str:
        return f"`kubectl delete rayjob {name} --namespace {self._cluster.namespace}`"

    def troubles(self, job: RayJob) -> list[str]:
        """What keeps the job from running, in the cluster's own words."""
        if not job.status:
            return ["No KubeRay operator has taken it up. One must be running, and watch this namespace."]
        pods = self._list("pods", labelSelector=f"{ATTEMPT}={job.labels[ATTEMPT]}")
        troubles = [reason for pod in pods for reason in (*waiting_reasons(pod), *_deaths(pod))]
        if not job.started:
            # A pod that a quota refuses never exists, and shows only as an event of its Ray cluster.
            names = {job.status.get("rayClusterName"), *(pod["metadata"]["name"] for pod in pods)} - {None}
            for event in self._list("events", fieldSelector="type=Warning"):
                about = event["involvedObject"]
                if about.get("name") in names or about.get("uid") == job.uid:
                    troubles.append(f"{event.get('reason')}: {event.get('message')}")
        return list(dict.fromkeys(troubles))

    def _list(self, kind: str, **query: str) -> list[Object]:
        return self._cluster.request("GET", self._cluster.path("v1", kind), None, **query)["items"]


def _deaths(pod: Object) -> Iterator[str]:
    """Ray learns only that a node has gone."""
    name, status = pod["metadata"]["name"], pod["status"]
    if status.get("reason") == "Evicted":
        yield f"{name} was evicted: {status.get('message')}"
    for container in status.get("containerStatuses", []):
        endings = (container.get(key, {}).get("terminated", {}) for key in ("state", "lastState"))
        if any(ending.get("reason") == "OOMKilled" for ending in endings):
            yield f"{name} ran out of memory. Raise kubernetes.rayjob.gib_per_worker."
