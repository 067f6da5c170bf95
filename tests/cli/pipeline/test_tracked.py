import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from urllib.request import urlopen

import pytest

from sightcheck.core import paths
from sightcheck.core.params import Params
from sightcheck.training.history import History

PASSWORD = "hunter2-secret"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture
def server(tmp_path):
    """MLflow's own server, on loopback."""
    folder, port = tmp_path / "server", free_port()
    folder.mkdir()
    options = ["--host", "127.0.0.1", "--port", str(port), "--workers", "1"]
    process = subprocess.Popen(
        [sys.executable, "-m", "mlflow", "server", "--backend-store-uri", "sqlite:///server.db", *options],
        cwd=folder,
        env=os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"},
        start_new_session=True,
    )
    try:
        for _ in range(600):
            assert process.poll() is None
            try:
                urlopen(f"http://127.0.0.1:{port}/health").close()
                break
            except OSError:
                time.sleep(0.3)
        yield folder, f"127.0.0.1:{port}"
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def test_the_pipeline_is_one_run_with_its_params_commit_curves_and_figures(smoke, installed, store):
    folder, ended = smoke
    client, [run] = store(folder)
    assert run.info.status == "FINISHED"
    assert set(run.data.params) == set(Params().flat())
    assert run.data.params["policy.kind"] == "tokens"
    commit = installed("git", "rev-parse", "HEAD", cwd=folder).out.strip()
    assert run.data.tags["mlflow.source.git.commit"] == commit
    assert run.data.metrics["test/base/accuracy"] == ended.json["metrics"]["base"]["accuracy"]["value"]

    curves = History.read(folder / paths.LOGS["train"]).curves
    for name in ("reward_judge", "reward_ground"):
        logged = client.get_metric_history(run.info.run_id, f"train/{name}")
        expected = [(row["step"], pytest.approx(row[name], rel=1e-4)) for row in curves if name in row]
        assert sorted((point.step, point.value) for point in logged) == expected != []


def test_the_run_holds_rollouts_with_their_pictures_and_the_report(smoke, store):
    folder, _ = smoke
    [run] = store(folder)[1]
    artifacts = folder / paths.MLFLOW_ARTIFACTS / run.info.run_id / "artifacts"
    rollouts = json.loads((artifacts / "rollouts/rollouts.json").read_text())
    assert {rollout["stream"] for rollout in rollouts} == {"judge", "ground"}
    assert all((artifacts / "rollouts" / rollout["drawing"]).is_file() for rollout in rollouts)
    assert (artifacts / paths.REPORT).read_bytes() == (folder / paths.REPORT).read_bytes()
    assert run.info.run_id not in (folder / paths.REPORT).read_text()


def test_a_tracking_server_gets_the_whole_run_and_never_the_password(finished, installed, store, server):
    folder, address = server
    (finished / paths.REPORT).unlink()
    ended = installed(
        "sightcheck", "run", cwd=finished, MLFLOW_TRACKING_URI=f"http://me:{PASSWORD}@{address}"
    )

    [run] = store(uri=f"http://{address}")[1]
    assert (run.info.status, run.data.tags["stage.train"]) == ("FINISHED", "reused")
    assert {"warmup/loss", "train/reward", "test/trained/iou"} <= set(run.data.metrics)
    assert len(list(folder.rglob("weights.safetensors"))) == 1
    assert PASSWORD not in ended.out + ended.err
    for file in (*folder.rglob("*"), *finished.rglob("*")):
        assert not file.is_file() or PASSWORD.encode() not in file.read_bytes(), file


def test_a_server_that_is_down_is_named_without_its_password(finished, installed):
    (finished / paths.REPORT).unlink()
    address = f"127.0.0.1:{free_port()}"
    variables = {
        "MLFLOW_TRACKING_URI": f"http://me:{PASSWORD}@{address}",
        "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0",
    }
    ended = installed("sightcheck", "run", cwd=finished, status=1, **variables)
    assert ended.err.count(f"MLflow at http://{address} failed: it does not answer") == 1
    assert PASSWORD not in ended.err


def test_a_run_that_was_killed_outright_is_closed_by_the_next(finished, installed, store):
    script = finished / "stages/report.py"
    sound = script.read_text()
    script.write_text("import os, signal\nos.kill(os.getpid(), signal.SIGKILL)\n")
    assert "was killed" in installed("sightcheck", "run", cwd=finished, status=1).err
    script.write_text(sound)
    installed("sightcheck", "run", "duplicate", "--set", "duplicate.copies=2", cwd=finished)
    assert [run.info.status for run in store(finished)[1]] == ["FINISHED", "KILLED"]


def test_training_that_was_cut_short_goes_on_in_the_same_run(finished, installed, store):
    script = finished / "stages/train.py"
    sound = script.read_text()
    shutil.rmtree(finished / "checkpoints")
    for name in ("SIGKILL", "SIGTERM"):
        stop = f"lambda step, values: step == 2 and signal.raise_signal(signal.{name})"
        script.write_text("import signal\n" + sound.replace('LiveCurves("train")', stop))
        installed("dvc", "repro", "train", cwd=finished, status=255)
    script.write_text(sound + "# Changed, so that DVC does not restore the first run's outputs.\n")
    assert "Resuming from step 2" in installed("dvc", "repro", "train", cwd=finished).err

    client, (_, run) = store(finished)
    assert (run.info.status, run.data.tags["stage.train"]) == ("FINISHED", "ran")
    assert "error" not in run.data.tags
    assert {point.step for point in client.get_metric_history(run.info.run_id, "train/reward")} == {1, 2, 3}
