import re
from pathlib import PurePosixPath

from pydantic import Field, field_validator

from sightcheck.core.sections.section import Section

NAME = r"^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"


class RayJobParams(Section):
    enabled: bool = Field(False, description="Run warmup, train and evaluate as RayJobs")
    image: str = Field("sightcheck:0.1.0-cuda", description="It must hold the same sightcheck as here")
    store: str = Field("/shared/rayjobs", description="A folder on the volume, or s3://BUCKET/FOLDER")
    volume: str | None = Field(
        "sightcheck-shared", pattern=NAME, description="A ReadWriteMany claim; null allows one pod only"
    )
    mount: str = Field("/shared", pattern=r"^/[^/]", description="Where pods have the volume")
    secret: str = Field("sightcheck", pattern=NAME, description="The Secret with the pods' keys")
    workers_per_pod: int = Field(8, ge=1, description="At most the GPUs of one node")
    cpus_per_worker: int = Field(8, ge=1, description="Requested for each worker in a pod")
    gib_per_worker: int = Field(96, ge=1, description="Memory for each worker in a pod")
    node_selector: dict[str, str] = Field({}, description="Labels of the nodes to run on")
    start_minutes: float = Field(30.0, gt=0, le=10_000, description="Give up on a job that has not started")
    max_hours: float = Field(72.0, gt=0, le=10_000, description="The cluster ends a job that takes longer")

    @field_validator("store")
    @classmethod
    def _holds_no_secret(cls, store: str) -> str:
        if not re.fullmatch(r"(/|s3://)[^/@?#][^@?#]*", store):
            raise ValueError("give an absolute path or s3://BUCKET/FOLDER, and any keys in AWS_* variables")
        return store.rstrip("/")

    def on_volume(self, path: str) -> bool:
        return self.volume is not None and PurePosixPath(path).is_relative_to(self.mount)


class KubernetesParams(Section):
    namespace: str = Field("sightcheck", pattern=NAME, description="Of the verifier service and the RayJobs")
    rayjob: RayJobParams = RayJobParams()
