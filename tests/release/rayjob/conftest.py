import base64
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from uuid import uuid4

import pytest

from sightcheck.cli.pipeline.remote import order_for
from sightcheck.core import paths
from sightcheck.core.overrides import save_overrides
from sightcheck.core.params import Params
from sightcheck.core.profiles import render
from sightcheck.release.kube import connect
from sightcheck.release.rayjob import submit

ROOT = Path(__file__).parents[3]
SCRIPT = Path("stages/train.py")
# A stage that starts in an instant. It waits for the file that GATE names, if there is such a variable.
QUICK_STAGE = """
import os, pathlib, time
from sightcheck.core import paths
from sightcheck.core.errors import InputError
from sightcheck.core.files import write_text
from sightcheck.core.tracking import LiveCurves

earlier = len(list(paths.CHECKPOINTS.glob("train/run/step-*")))
print(f"Under way, with {earlier} checkpoints")
write_text(paths.CHECKPOINTS / f"train/run/step-{earlier}/weights", "")
LiveCurves("train")(1, {"reward": 0.5})
while not pathlib.Path(os.environ.get("GATE", ".")).exists():
    time.sleep(0.02)
if (claim := paths.STREAMS.read_text()) == "bad":
    raise InputError("data/streams.parquet: bad claim.")
write_text(paths.VERIFIER / "weights", str(1 / len(claim)))
write_text(paths.LOGS["train"] / "curves.csv", claim)
"""


class Operator:
    """Does by hand what KubeRay and a kubelet would."""

    def __init__(self, cluster, folder, until):
        self.cluster, self.folder, self.until, self.pods = cluster, folder, until, []
        self.path = cluster.path("ray.io/v1", "rayjobs")

    def jobs(self):
        return self.cluster.request("GET", self.path)["items"]

    def next_job(self):
        return self.until(lambda: next((job for job in self.jobs() if "status" not in job), None))

    def report(self, job, deployment, status="", **more):
        name = job["metadata"]["name"]
        fields = {"jobDeploymentStatus": deployment, "jobStatus": status, "rayClusterName": f"{name}-abcde"}
        self.cluster.request("PATCH", f"{self.path}/{name}/status", {"status": fields | more})

    def make_pod(self, job, status):
        template = job["spec"]["rayClusterSpec"]["headGroupSpec"]["template"]
        pod = template | {"metadata": template["metadata"] | {"name": f"head-{uuid4().hex[:5]}"}}
        path = self.cluster.path("v1", "pods")
        self.cluster.request("POST", path, pod)
        self.cluster.request("PATCH", f"{path}/{pod['metadata']['name']}/status", {"status": status})

    def start(self, job, **variables):
        """The entrypoint, with the head's variables and no others, and a new folder for the pod's /tmp."""
        [container] = job["spec"]["rayClusterSpec"]["headGroupSpec"]["template"]["spec"]["containers"]
        (scratch := self.folder / f"pod-{len(self.pods)}").mkdir()
        secret = self.cluster.find(self.cluster.path("v1", "secrets", "pod-keys")) or {"data": {}}
        environment = {}
        for variable in container["env"]:
            if "value" in variable:
                environment[variable["name"]] = variable["value"]
            elif (key := variable["valueFrom"]["secretKeyRef"]["key"]) in secret["data"]:
                environment[variable["name"]] = base64.b64decode(secret["data"][key]).decode()
        environment |= {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
            "HOME": str(scratch),
            "HF_HOME": os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface")),
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        command = shlex.split(job["spec"]["entrypoint"])
        self.pods.append(subprocess.Popen(command, cwd=scratch, env=environment | variables))
        self.report(job, "Running", "RUNNING")
        return self.pods[-1]

    def finish(self, job, pod):
        self.report(job, *(("Failed", "FAILED") if pod.wait() else ("Complete", "SUCCEEDED")))

    def run(self, **variables):
        job = self.next_job()
        self.finish(job, self.start(job, **variables))
        return job


@pytest.fixture
def operator(control_plane, monkeypatch, tmp_path, until):
    """Whatever else reads KUBECONFIG is the shipped service account."""
    monkeypatch.setenv("KUBECONFIG", str(control_plane.admin))
    operator = Operator(connect(control_plane.namespace), tmp_path, until)
    monkeypatch.setenv("KUBECONFIG", str(control_plane.account))
    yield operator
    for pod in operator.pods:
        pod.kill()
        pod.wait()
    cluster = operator.cluster
    cluster.request("DELETE", operator.path)
    cluster.request("DELETE", cluster.path("v1", "pods"), labelSelector="sightcheck/attempt")
    cluster.request("DELETE", cluster.path("v1", "secrets"), fieldSelector="metadata.name=pod-keys")


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """With the shipped dvc.yaml, the quick stage, and its store on a volume."""
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    folder, volume = tmp_path / "workspace", tmp_path / "the volume"
    for made in (folder / "stages", folder / "data/samples/images", volume):
        made.mkdir(parents=True)
    monkeypatch.chdir(folder)
    paths.PIPELINE.write_text((ROOT / "dvc.yaml").read_text())
    SCRIPT.write_text(QUICK_STAGE)
    paths.STREAMS.write_text("good")
    Path("data/samples/images/a.png").write_text("a picture")
    rayjob = {"enabled": True, "mount": str(volume), "store": str(volume / "store"), "secret": "pod-keys"}
    params = Params(model={"device": "cpu"}, kubernetes={"rayjob": rayjob | {"cpus_per_worker": 1}})
    paths.PARAMS.write_text(render(params))
    return folder


@pytest.fixture
def in_a_bucket(workspace, operator, s3_server, monkeypatch):
    """The pods then share no disk with the stage. Gives the store's address."""
    store = f"s3://{s3_server.bucket}/{uuid4().hex}"
    save_overrides(paths.PARAMS, [f"kubernetes.rayjob.store={store}", "kubernetes.rayjob.volume=null"])
    secret = {"metadata": {"name": "pod-keys"}, "stringData": s3_server.environment}
    operator.cluster.request("POST", operator.cluster.path("v1", "secrets"), secret)
    for name, value in s3_server.environment.items():
        monkeypatch.setenv(name, value)
    return store


@pytest.fixture
def stage(workspace, operator, monkeypatch):
    """Starts a stage beside the test. Its future has the `steps` that it has heard of."""
    monkeypatch.setattr(submit, "POLL_SECONDS", 0.05)

    def start(*assignments, script=SCRIPT):
        order, steps = order_for(script, save_overrides(paths.PARAMS, assignments)), []
        future = pool.submit(submit.run_as_rayjob, order, lambda *step: steps.append(step))
        future.steps = steps
        return future

    with ThreadPoolExecutor() as pool:
        yield start
        operator.cluster.request("DELETE", operator.path)  # which ends a stage that a failed test has left
