"""A real API server, with the real Deployment and ReplicaSet controllers. The tests play the kubelet."""

import json
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from sightcheck.cli.main import main
from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.model_names import Version
from sightcheck.core.params import Params
from sightcheck.release import deployment, rollout
from sightcheck.release.kube import KubernetesError, connect
from sightcheck.release.promotion import promote
from sightcheck.release.registry import register
from sightcheck.release.rollback import rollback
from sightcheck.release.rollout import Rollout, Superseded, roll_out

OVERLAY = Path(__file__).parents[2] / "k8s/overlays/cpu"
PATIENCE = 120
# Long ago, so that minReadySeconds has passed.
READY = {"conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": "2020-01-01T00:00:00Z"}]}
UNSCHEDULABLE = {
    "conditions": [{"type": "PodScheduled", "status": "False", "message": "Insufficient memory"}]
}


def waiting(reason, restarts=0, **more):
    status = {"name": "verifier", "image": "sightcheck", "imageID": "", "ready": False}
    return {
        "containerStatuses": [
            status | {"restartCount": restarts, "state": {"waiting": {"reason": reason}}} | more
        ]
    }


CRASHING = waiting(
    "CrashLoopBackOff", 3, lastState={"terminated": {"exitCode": 2, "message": "Error: no weights"}}
)


class Kubelet(threading.Thread):
    """Gives each pod the status in `fates` for its version, and keeps the number of ready pods."""

    def __init__(self, admin):
        super().__init__(daemon=True)
        self.admin, self.fates, self.ready_counts, self.stopped = admin, {}, [], threading.Event()

    def pods(self):
        return self.admin.request("GET", self.admin.path("v1", "pods"), labelSelector="app=verifier")["items"]

    def versions(self):
        return [deployment.version_on(pod) for pod in self.pods()]

    def run(self):
        given = {}
        while not self.stopped.wait(0.03):
            pods = self.pods()
            self.ready_counts.append(sum(given.get(pod["metadata"]["name"]) is READY for pod in pods))
            for pod in pods:
                name, fate = pod["metadata"]["name"], self.fates.get(deployment.version_on(pod))
                if fate and given.get(name) is not fate:
                    given[name] = fate
                    try:
                        self.admin.request(
                            "PATCH", self.admin.path("v1", "pods", name, "status"), {"status": fate}
                        )
                    except KubernetesError as error:
                        assert error.status == 404

    def change(self, **spec):
        self.admin.request("PATCH", self.admin.path("apps/v1", "deployments", "verifier"), {"spec": spec})


@pytest.fixture(scope="module")
def manifest(control_plane):
    """The shipped Deployment, with controllers to act on it."""
    program = (control_plane.folder / "bin/kubectl").resolve().with_name("kube-controller-manager")
    options = ["--controllers=deployment,replicaset", "--secure-port=0", "--leader-elect=false"]
    with (control_plane.folder / "controllers.log").open("w") as log:
        controllers = subprocess.Popen(
            [program, f"--kubeconfig={control_plane.admin}", "--kube-api-qps=500", *options], stderr=log
        )
    try:
        texts = control_plane.kubectl("kustomize", OVERLAY).stdout.split("---\n")
        yield next(text for text in texts if "kind: Deployment\nmetadata:\n  name: verifier" in text)
    finally:
        controllers.kill()
        controllers.wait()


@pytest.fixture
def kubelet(control_plane, manifest, monkeypatch, until):
    """The Deployment is freshly applied, and KUBECONFIG names the shipped account."""
    monkeypatch.setattr(rollout, "POLL_SECONDS", 0.03)
    monkeypatch.setenv("KUBECONFIG", str(control_plane.admin))
    admin = connect(control_plane.namespace)
    monkeypatch.setenv("KUBECONFIG", str(control_plane.account))
    control_plane.kubectl("apply", "-f", "-", input=manifest)
    kubelet = Kubelet(admin)
    kubelet.fates = {1: READY, 2: READY}
    kubelet.start()
    yield kubelet
    kubelet.stopped.set()
    kubelet.join()
    admin.request("DELETE", admin.path("apps/v1", "deployments", "verifier"))

    def is_cleared():  # no garbage collector runs
        kinds = [admin.path("apps/v1", "replicasets"), admin.path("v1", "pods")]
        return not any(admin.request("DELETE", kind, labelSelector="app=verifier")["items"] for kind in kinds)

    until(is_cleared)


@pytest.fixture
def cluster(kubelet, control_plane):
    """Version 1 is rolled out."""
    cluster = connect(control_plane.namespace)
    assert roll_out(cluster, 1, PATIENCE) == Rollout(1, None, changed=True)
    return cluster


@pytest.fixture
def deploy(monkeypatch, capsys):
    def call(*options):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["sightcheck", "deploy", *options])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return call


@pytest.mark.parametrize("store", ["", "sqlite:///{}/other.db", "file://{}", "{}"])
def test_a_local_stores_version_numbers_are_not_deployed(store, deploy, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", store.format(tmp_path))
    status, _, said = deploy()
    assert status == 2 and "Set MLFLOW_TRACKING_URI" in said


@pytest.fixture
def clusters_store(registry, monkeypatch):
    """The test's own store stands for the cluster's server."""
    monkeypatch.setattr("sightcheck.release.rollout.store_name", lambda: "http://mlflow:5000")


def test_deploy_follows_promotions_and_a_rollback(kubelet, clusters_store, tiny_verifiers, deploy):
    def crown(folder):
        promote(Params(), register(folder).number, force=True)

    status, _, said = deploy()
    assert status == 2 and "no champion" in said
    crown(tiny_verifiers.poor)
    assert deploy()[:2] == (0, "The pods now serve models:/verifier/1.\n")
    assert deploy()[:2] == (0, "The pods already serve models:/verifier/1.\n")

    crown(tiny_verifiers.good)
    kubelet.fates[2] = CRASHING
    status, out, said = deploy("--json")
    assert (status, out, kubelet.versions()) == (1, "", [1])
    assert "verifier keeps crashing (Error, exit status 2): Error: no weights" in said
    assert "pinned to version 1 again, and serve it" in said

    kubelet.fates[2] = READY
    assert json.loads(deploy("--json")[1]) == {"version": 2, "former": 1, "changed": True}
    rollback()
    assert json.loads(deploy("--json")[1]) == {"version": 1, "former": 2, "changed": True}
    assert kubelet.versions() == [1]


def test_no_pod_leaves_before_its_successor_is_ready(cluster, kubelet, until):
    kubelet.change(replicas=3)
    roll_out(cluster, 1, PATIENCE)
    until(lambda: kubelet.ready_counts[-1] == 3)
    since = len(kubelet.ready_counts)
    roll_out(cluster, 2, PATIENCE)
    assert kubelet.versions() == [2, 2, 2]
    assert min(kubelet.ready_counts[since:]) == 3


def test_applying_the_manifests_again_keeps_the_pin(cluster, control_plane, manifest):
    for way in ([], ["--server-side", "--force-conflicts"]):
        control_plane.kubectl("apply", *way, "-f", "-", input=manifest.replace("0.1.0", "0.1.1"))
        assert deployment.read(cluster).pinned == 1


def test_a_timeout_says_why_and_is_undone(cluster, kubelet, until):
    for fate, cause in [
        (UNSCHEDULABLE, "Insufficient memory"),
        (waiting("ImagePullBackOff"), "ImagePullBackOff"),
    ]:
        kubelet.fates[3] = fate
        deployment.repin(cluster, lambda _: 3)
        until(lambda cause=cause: cause in str(kubelet.pods()))
        with pytest.raises(SightcheckError, match=rf"(?s)timed out.*{cause}.*version 1 again"):
            roll_out(cluster, 3, timeout=0)
        until(lambda: kubelet.versions() == [1])


def test_a_passed_progress_deadline_is_undone_and_does_not_fail_the_next_rollout(cluster, kubelet, until):
    kubelet.change(minReadySeconds=0, progressDeadlineSeconds=1)
    with pytest.raises(SightcheckError, match=r"(?s)progress deadline.*version 1 again"):
        roll_out(cluster, 3, PATIENCE)
    deployment.repin(cluster, lambda _: 3)
    until(lambda: deployment.read(cluster).condition(rollout.STALLED))
    kubelet.change(progressDeadlineSeconds=1800)
    assert roll_out(cluster, 1, PATIENCE) == Rollout(1, 1, changed=True)


def test_a_failed_first_deploy_leaves_no_pin(kubelet, control_plane):
    cluster, kubelet.fates[1] = connect(control_plane.namespace), waiting("InvalidImageName")
    with pytest.raises(SightcheckError, match=r"(?s)InvalidImageName.*none is pinned"):
        roll_out(cluster, 1, PATIENCE)
    assert deployment.read(cluster).pinned is None


@pytest.mark.parametrize(("killed", "healthy"), [(2, 2), (3, 1)])
def test_after_a_killed_deploy_an_undo_goes_to_the_version_that_was_healthy(
    killed, healthy, cluster, kubelet, until
):
    deployment.repin(cluster, lambda _: killed)
    until(lambda: killed in kubelet.versions() and deployment.read(cluster).healthy == healthy)
    kubelet.fates[4] = CRASHING
    with pytest.raises(SightcheckError, match=f"version {healthy} again, and serve it"):
        roll_out(cluster, 4, PATIENCE)
    assert kubelet.versions() == [healthy]


def test_of_two_deploys_at_once_the_later_one_stands(cluster, kubelet, until):
    with ThreadPoolExecutor() as pool:
        earlier = pool.submit(roll_out, cluster, 3, PATIENCE)
        until(lambda: 3 in kubelet.versions())
        assert roll_out(cluster, 2, PATIENCE) == Rollout(2, 1, changed=True)
        assert isinstance(earlier.exception(), Superseded)
    assert kubelet.versions() == [2]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_deploy_is_undone(
    number, cluster, kubelet, clusters_store, deploy, monkeypatch, until
):
    def interrupt():
        until(lambda: 3 in kubelet.versions())
        signal.pthread_kill(threading.main_thread().ident, number)

    monkeypatch.setattr("sightcheck.release.registry.champion", lambda name: Version(name, 3, "", {}))
    former = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore it
    threading.Thread(target=interrupt).start()
    status, _, said = deploy()
    signal.signal(signal.SIGINT, former)
    assert status == 130 and "version 1 again" in said
    assert deployment.read(cluster).pinned == 1


def test_what_cannot_be_rolled_out_is_refused_untouched(cluster, kubelet, control_plane, monkeypatch):
    with pytest.raises(InputError, match="does not serve models:/other/"):
        roll_out(cluster, 2, PATIENCE, "other")
    for spec, cause in [({"replicas": 0}, "scaled to 0"), ({"paused": True}, "paused")]:
        kubelet.change(**spec)
        with pytest.raises(InputError, match=cause):
            roll_out(cluster, 2, PATIENCE)
    assert deployment.read(cluster).pinned == 1
    with pytest.raises(KubernetesError, match="forbidden"):
        roll_out(connect("default"), 2, PATIENCE)
    monkeypatch.setenv("KUBECONFIG", str(control_plane.admin))
    with pytest.raises(InputError, match="default has no Deployment verifier"):
        roll_out(connect("default"), 2, PATIENCE)
