import pytest

from sightcheck.cli.pipeline.remote import check_remote_stages
from sightcheck.core import paths
from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.overrides import save_overrides
from sightcheck.core.profiles import load_profile
from sightcheck.release.rayjob import jobs
from sightcheck.release.rayjob.manifest import manifest, workers_of_pods

NO_VOLUME = ["kubernetes.rayjob.volume=null", "kubernetes.rayjob.store=s3://bucket/runs"]


def check(*assignments):
    check_remote_stages(save_overrides(paths.PARAMS, assignments))


@pytest.mark.parametrize(("stage", "gpus"), [("warmup", [1]), ("train", [8, 8]), ("evaluate", [8, 8])])
def test_the_cluster_profiles_jobs_and_their_pods_are_accepted(operator, stage, gpus):
    cluster = operator.cluster
    job = cluster.request("POST", operator.path, manifest(load_profile("cluster"), stage, "paper", "1"))
    spec, asked = job["spec"]["rayClusterSpec"], []
    for group in (spec["headGroupSpec"], *spec.get("workerGroupSpecs", ())):
        # The CRD checks only a pod's shape. This applies every rule for pods, and the `restricted` level.
        pod = group["template"] | {"metadata": group["template"]["metadata"] | {"name": "trial"}}
        [ray] = cluster.request("POST", cluster.path("v1", "pods"), pod, dryRun="All")["spec"]["containers"]
        asked += [int(ray["resources"]["limits"]["nvidia.com/gpu"])] * group.get("replicas", 1)
    assert asked == gpus


@pytest.mark.parametrize(("workers", "pods"), [(1, [1]), (8, [8]), (9, [1, 8]), (20, [4, 8, 8])])
def test_no_more_gpus_are_asked_for_than_there_are_workers(workspace, workers, pods):
    assert workers_of_pods(save_overrides(paths.PARAMS, [f"train.workers={workers}"]), "train") == pods


@pytest.mark.parametrize(
    ("assignments", "message"),
    [
        ([*NO_VOLUME, "warmup.workers=9"], "several pods must share a disk"),
        (["kubernetes.rayjob.store=/elsewhere"], "store is /elsewhere, which pods do not share"),
        (["kubernetes.rayjob.mount=/absent", "kubernetes.rayjob.store=/absent/a"], "not mounted here"),
        (["model.name=stages"], "model.name is stages"),
        (["policy.kind=tokens", "train.vllm.url=http://rollouts", "train.vllm.folder=/a"], "folder is /a"),
        (["kubernetes.rayjob.store=s3://key:hidden@bucket"], "^(?!.*hidden).*keys in AWS_"),
    ],
)
def test_settings_that_pods_cannot_work_with_are_refused(workspace, operator, assignments, message):
    with pytest.raises(InputError, match=message):
        check(*assignments)


def test_a_missing_bucket_right_or_crd_is_named_and_no_job_is_made(in_a_bucket, operator, monkeypatch):
    check()
    with pytest.raises(SightcheckError, match=r"s3://absent/runs.*bucket does not exist"):
        check("kubernetes.rayjob.store=s3://absent/runs")
    with pytest.raises(SightcheckError, match=r"forbidden.*rbac.yaml"):
        check("kubernetes.namespace=default")
    assert operator.jobs() == []
    monkeypatch.setattr(jobs, "API", "ray.io/v0")
    with pytest.raises(SightcheckError, match="Install KubeRay"):
        check("kubernetes.namespace=sightcheck")


def test_ray_address_takes_the_place_of_kubernetes(workspace, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", "absent")
    with pytest.raises(InputError, match="No Kubernetes cluster"):
        check()
    monkeypatch.setenv("RAY_ADDRESS", "auto")
    check()
