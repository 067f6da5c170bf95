import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from sightcheck.core import paths
from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.files import write_text
from sightcheck.core.params import Params
from sightcheck.release.kube import Cluster, KubernetesError
from sightcheck.release.rayjob import order, submit

WEIGHTS = paths.VERIFIER / "weights"
CLIENT = """
import signal
from pathlib import Path
from sightcheck.cli.exits import plain_failures
from sightcheck.cli.pipeline.remote import run_remotely
from sightcheck.core.params import Params
from sightcheck.release.rayjob import submit

signal.signal(signal.SIGINT, signal.default_int_handler)
submit.POLL_SECONDS = 0.05
with plain_failures():
    run_remotely(Path("stages/train.py"), Params.load())
"""


@pytest.fixture
def faults(monkeypatch):
    """Each status put here fails one of the stage's requests for its job."""
    statuses, find = [], Cluster.find

    def failing(cluster, path):
        if statuses and "/rayjobs/" in path:
            raise KubernetesError("Kubernetes is away.", statuses.pop())
        return find(cluster, path)

    monkeypatch.setattr(Cluster, "find", failing)
    return statuses


@pytest.fixture
def left(stage, operator, faults):
    """A job whose stage has lost its login."""
    running, job = stage(), operator.next_job()
    faults.append(401)
    with pytest.raises(SightcheckError, match="Run the stage again to attach"):
        running.result()
    return job


def test_log_and_curves_come_while_the_job_runs_and_passing_faults_are_ridden_out(
    stage, operator, faults, tmp_path, capsys
):
    write_text(paths.VERIFIER / "stale", "")
    running, job = stage(), operator.next_job()
    pod = operator.start(job, GATE=str(tmp_path / "gate"))
    faults += [503, 0, 429]
    operator.until(lambda: running.steps and not faults)
    assert running.steps == [(1, {"reward": 0.5})]
    assert "Under way" in capsys.readouterr().err

    (tmp_path / "gate").touch()
    operator.finish(job, pod)
    running.result()
    assert {file.name: file.read_text() for file in paths.VERIFIER.iterdir()} == {"weights": "0.25"}
    assert operator.jobs() == []


def test_only_new_files_travel_to_a_bucket_and_old_ones_leave_it(
    stage, in_a_bucket, operator, s3_server, capsys
):
    for claim in ("good", "ok"):
        paths.STREAMS.write_text(claim)
        capsys.readouterr()
        running, job = stage(), operator.run()
        running.result()
    assert "Sending 1 of 3 files" in capsys.readouterr().err
    assert WEIGHTS.read_text() == "0.5"
    assert s3_server.environment["AWS_SECRET_ACCESS_KEY"] not in json.dumps(job)
    bucket, client = s3_server.bucket, s3_server.client
    left = client.list_objects_v2(Bucket=bucket, Prefix=in_a_bucket.rpartition("/")[2])["Contents"]
    contents = {client.get_object(Bucket=bucket, Key=each["Key"])["Body"].read() for each in left}
    assert contents == {b"ok", b"0.5", b"a picture", Path("stages/train.py").read_bytes()}


@pytest.mark.parametrize(("claim", "status", "cause"), [("bad", 2, "bad claim"), ("", 1, "ZeroDivision")])
def test_a_failed_job_gives_its_cause_and_status_and_leaves_the_outputs(
    stage, operator, claim, status, cause
):
    write_text(WEIGHTS, "earlier")
    paths.STREAMS.write_text(claim)
    running = stage()
    operator.run()
    with pytest.raises(SightcheckError, match=cause) as failure:
        running.result()
    assert (failure.value.exit_status, WEIGHTS.read_text()) == (status, "earlier")


def test_an_image_with_other_code_is_refused(stage, operator, tmp_path, monkeypatch):
    edited = shutil.copytree(order.PACKAGE, tmp_path / "edited", ignore=shutil.ignore_patterns("*.pyc"))
    (edited / "training/rewards.py").write_text("")
    monkeypatch.setattr(order, "PACKAGE", edited)
    running = stage()
    operator.run()
    with pytest.raises(InputError, match="another version of sightcheck"):
        running.result()


@pytest.mark.parametrize(
    ("deployment", "status"), [("Failed", "RUNNING"), ("Running", "STOPPED"), ("ValidationFailed", "")]
)
def test_either_status_ends_the_wait(stage, operator, deployment, status):
    running = stage()
    operator.report(operator.next_job(), deployment, status, message="The operator's words")
    with pytest.raises(SightcheckError, match=rf"no result \({deployment}.*\nThe operator's words"):
        running.result()


def test_a_job_that_never_starts_says_why_and_is_deleted(stage, operator, capsys, monkeypatch):
    running, job = stage(), operator.next_job()
    operator.until(lambda: "No KubeRay operator" in capsys.readouterr().err)
    unscheduled = {"type": "PodScheduled", "status": "False", "message": "3 Insufficient nvidia.com/gpu"}
    operator.make_pod(job, {"conditions": [unscheduled]})
    pulling = {"name": "ray", "state": {"waiting": {"reason": "ImagePullBackOff"}}}
    operator.make_pod(job, {"containerStatuses": [pulling]})
    for name, message in ((f"{job['metadata']['name']}-abcde", "exceeded quota"), ("other", "not ours")):
        about = {"kind": "RayCluster", "name": name, "namespace": operator.cluster.namespace}
        event = {"type": "Warning", "reason": "FailedToCreateWorkerPod", "message": message}
        event |= {"metadata": {"generateName": "event-"}, "involvedObject": about}
        operator.cluster.request("POST", operator.cluster.path("v1", "events"), event)
    operator.report(job, "Initializing")
    operator.until(lambda: "exceeded quota" in capsys.readouterr().err)
    assert not running.done()

    monkeypatch.setattr(submit, "monotonic", lambda: float("inf"))
    with pytest.raises(SightcheckError, match=r"did not start within .*start_minutes \(30\)") as failure:
        running.result()
    for cause in ("Insufficient nvidia.com/gpu", "ImagePullBackOff", "exceeded quota"):
        assert cause in str(failure.value)
    assert "not ours" not in str(failure.value)
    assert operator.jobs() == []


def test_run_again_it_attaches_to_the_running_job_wherever_that_runs(left, stage, operator, tmp_path):
    pod = operator.start(left, GATE=str(tmp_path / "gate"))
    running = stage("kubernetes.rayjob.image=other:2", "train.workers=4")
    operator.until(lambda: running.steps)
    assert [each["metadata"]["uid"] for each in operator.jobs()] == [left["metadata"]["uid"]]
    (tmp_path / "gate").touch()
    operator.finish(left, pod)
    running.result()
    assert WEIGHTS.read_text() == "0.25"


def test_a_job_that_finished_alone_is_collected(left, stage, operator):
    operator.run()
    stage().result()
    assert WEIGHTS.read_text() == "0.25"


def test_no_output_is_replaced_when_one_is_damaged(left, stage, operator):
    write_text(WEIGHTS, "earlier")
    operator.run()
    stored = Path(Params.load().kubernetes.rayjob.store, "files")
    next(file for file in stored.iterdir() if file.read_text() == "0.25").write_text("0.2")
    with pytest.raises(SightcheckError, match="was damaged"):
        stage().result()
    assert WEIGHTS.read_text() == "earlier"
    assert not paths.LOGS["train"].exists()


def test_after_a_pod_runs_out_of_memory_the_next_job_has_its_checkpoints(stage, operator, capsys):
    running, job = stage(), operator.next_job()
    pod = operator.start(job, GATE="never")
    operator.until(lambda: running.steps)
    pod.kill()
    killed = {"name": "ray", "lastState": {"terminated": {"reason": "OOMKilled", "exitCode": 137}}}
    operator.make_pod(job, {"containerStatuses": [killed]})
    operator.finish(job, pod)
    with pytest.raises(SightcheckError, match="ran out of memory"):
        running.result()
    running = stage("kubernetes.rayjob.gib_per_worker=200")
    operator.run()
    running.result()
    assert "Under way, with 1 checkpoints" in capsys.readouterr().err


def test_evaluate_returns_its_folder_and_its_file_of_metrics(stage, operator):
    script = Path("stages/evaluate.py")
    script.write_text(
        "from sightcheck.core import files, paths\n"
        "for path in (paths.METRICS, paths.PREDICTIONS / 'a'):\n"
        "    files.write_text(path, (paths.VERIFIER / 'weights').read_text())\n"
    )
    write_text(WEIGHTS, "trained")
    running = stage(script=script)
    operator.run()
    running.result()
    assert paths.METRICS.read_text() == (paths.PREDICTIONS / "a").read_text() == "trained"


@pytest.mark.parametrize("change", ["failed", "settings", "pods"])
def test_a_job_that_is_of_no_use_is_replaced(left, stage, operator, change):
    statuses, assignment = {
        "failed": (["Failed", "RUNNING"], "seed=0"),
        "settings": (["Running", "RUNNING"], "seed=1"),
        "pods": (["Initializing"], "kubernetes.rayjob.image=other:2"),
    }[change]
    operator.report(left, *statuses)
    stage(assignment)
    new = operator.next_job()["metadata"]
    assert [job["metadata"]["uid"] for job in operator.jobs()] == [new["uid"]] != [left["metadata"]["uid"]]
    assert (new["name"] == left["metadata"]["name"]) == (change != "settings")


def test_the_job_of_another_workspace_is_left_alone(left, stage, operator, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path.cwd(), tmp_path / "colleague"))
    with pytest.raises(SightcheckError, match="of another workspace"):
        stage("seed=1").result()
    assert [job["metadata"]["uid"] for job in operator.jobs()] == [left["metadata"]["uid"]]


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 1)])
def test_cancelling_the_stage_deletes_the_job(workspace, operator, sent, status):
    with subprocess.Popen([sys.executable, "-c", CLIENT], stderr=subprocess.PIPE, text=True) as client:
        operator.report(operator.next_job(), "Running", "RUNNING")
        client.send_signal(sent)
        assert "Traceback" not in client.stderr.read()
    assert (client.returncode, operator.jobs()) == (status, [])
