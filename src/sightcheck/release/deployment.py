"""The verifier's Deployment: the model version that it is pinned to, and how its rollout stands."""

from collections.abc import Callable
from dataclasses import dataclass

from sightcheck.core.errors import InputError
from sightcheck.release.kube import Cluster, KubernetesError, Object

NAME = "verifier"
# The manifests name neither annotation, so applying them again leaves both alone.
PIN = "sightcheck/model-version"  # on the pods, which read it as MODEL_VERSION
HEALTHY = "sightcheck/healthy-version"  # on the Deployment, where it outlives a killed deploy


@dataclass(frozen=True)
class Deployment:
    fields: Object

    @property
    def pinned(self) -> int | None:
        return version_on(self.fields["spec"]["template"])

    @property
    def healthy(self) -> int | None:
        """The last version that every pod served."""
        return self.pinned if self.pinned and not self.waits_for else version_on(self.fields, HEALTHY)

    @property
    def waits_for(self) -> str | None:
        """None once the rollout is complete, by the rules of `kubectl rollout status`."""
        status, wanted = self.fields["status"], self.fields["spec"]["replicas"]
        updated, available = status.get("updatedReplicas", 0), status.get("availableReplicas", 0)
        if status.get("observedGeneration", 0) < self.fields["metadata"]["generation"]:
            return "the cluster has not seen the change"
        if updated < wanted:
            return f"{updated} of {wanted} new pods have started"
        if status.get("replicas", 0) > updated:
            return f"{status['replicas'] - updated} of the old pods remain"
        if available < updated:
            return f"{available} of {updated} new pods are available"
        return None

    @property
    def selector(self) -> str:
        return ",".join(map("=".join, self.fields["spec"]["selector"]["matchLabels"].items()))

    def condition(self, reason: str) -> Object | None:
        return next(
            (it for it in self.fields["status"].get("conditions", []) if it["reason"] == reason), None
        )

    def require_able_to_serve(self, model_name: str) -> None:
        spec, model = self.fields["spec"], f"models:/{model_name}/$(MODEL_VERSION)"
        if not any(
            model in container.get("args", []) for container in spec["template"]["spec"]["containers"]
        ):
            raise InputError(
                f"The Deployment {NAME} does not serve {model}. Name that model in k8s/, and apply it."
            )
        if spec.get("paused"):
            raise InputError(
                f"The Deployment {NAME} is paused. Run `kubectl rollout resume deployment/{NAME}`."
            )
        if not spec["replicas"]:
            raise InputError(
                f"The Deployment {NAME} is scaled to 0, so no pod could try the model. Scale it up."
            )


def version_on(fields: Object, annotation: str = PIN) -> int | None:
    version = fields["metadata"].get("annotations", {}).get(annotation, "")
    return int(version) if version.isdecimal() else None


def read(cluster: Cluster) -> Deployment:
    fields = cluster.find(cluster.path("apps/v1", "deployments", NAME))
    if fields is None:
        raise InputError(
            f"The namespace {cluster.namespace} has no Deployment {NAME}. Apply an overlay, as in "
            "`kubectl apply -k k8s/overlays/cpu`, or correct kubernetes.namespace in params.yaml."
        )
    return Deployment(fields)


def repin(cluster: Cluster, choose: Callable[[Deployment], int | None]) -> Deployment:
    """Pin what `choose` picks, and note the healthy version. Returns the Deployment as it was before.

    The write holds only if nobody else wrote since the read, so two deploys cannot undo each other.
    """
    while True:
        before = read(cluster)
        version = choose(before)
        if (version, before.healthy) == (before.pinned, version_on(before.fields, HEALTHY)):
            return before
        patch = {
            "metadata": {
                "resourceVersion": before.fields["metadata"]["resourceVersion"],
                "annotations": {HEALTHY: before.healthy and str(before.healthy)},
            },
            "spec": {"template": {"metadata": {"annotations": {PIN: version and str(version)}}}},
        }
        try:
            cluster.request("PATCH", cluster.path("apps/v1", "deployments", NAME), patch)
            return before
        except KubernetesError as error:
            if error.status != 409:
                raise
