"""Real Ray. Work that goes to the workers is defined inside each test, so that it is sent by value."""

import os
import signal
import subprocess
import sys
from contextlib import redirect_stderr
from dataclasses import replace
from io import StringIO
from pathlib import Path

import psutil
import pytest
import ray
from ray import cloudpickle

from sightcheck.core import cluster
from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.training.history import History
from sightcheck.training.reinforce import reinforce
from sightcheck.training.warmup import warm_up
from sightcheck.training.workers.launch import launch
from sightcheck.verifier.saving import load_policy


@pytest.fixture(autouse=True)
def no_cluster_of_the_user(monkeypatch):
    monkeypatch.delenv("RAY_ADDRESS", raising=False)


def test_a_killed_worker_or_sigterm_costs_only_the_steps_since_the_last_checkpoint(
    squares, streams, params, job, namespace
):
    """Ray starts in a namespace that has only loopback, where each address that it tries is seen."""
    start, seen, listening, homes = job("start"), [], set(), []
    warm_up(params("warmup", steps=40), squares.train, squares.val, start)

    def disturb(step, values):
        if "signal" not in values:
            return
        seen.append(step)
        if len(seen) == 25:
            family = psutil.Process().children(recursive=True)
            listening.update(c.laddr.ip for p in family for c in p.net_connections() if c.status == "LISTEN")
            workers = [p for p in family if "RayTrainWorker" in " ".join(p.cmdline())]
            assert len(workers) == 2
            raylet = next(p for p in family if p.name() == "raylet")
            homes.extend(file.name for file in Path(raylet.environ()["HOME"]).iterdir())
            workers[-1].kill()
        if seen.count(step) == 2:
            signal.raise_signal(signal.SIGTERM)

    def train():
        rl = job("rl", on_step=disturb)
        with (
            pytest.raises(SightcheckError, match=r"SIGTERM. The next run resumes from step \d+") as stop,
            redirect_stderr(StringIO()) as err,
        ):
            reinforce(params(steps=2000, checkpoints=100, workers=2), streams, squares.val, start.out, rl)

        again = next(at for at, step in enumerate(seen) if step != at + 1)
        saved = seen[again] - 1
        assert saved >= 20 and saved % 20 == 0 and again - saved <= 20
        assert err.getvalue().count(f"Resuming from step {saved}\n") == 1
        assert f"step {seen[-1]}." in str(stop.value)
        assert len(list(rl.checkpoints.glob(f"*/step-{seen[-1]}"))) == 1
        assert listening and {address.removeprefix("::ffff:") for address in listening} <= {
            "127.0.0.1",
            "::1",
        }
        assert "ray_bootstrap_config.yaml" in homes
        assert not ray.is_initialized()

    driver = [sys.executable, "-c", "import pickle, sys, sightcheck; pickle.load(sys.stdin.buffer)()"]
    subprocess.run(**namespace.around(driver, os.environ), input=cloudpickle.dumps(train), check=True)
    assert namespace.tried("raylet", "gcs_server", "default_worker.py") == []


def test_workers_of_a_running_cluster_train_and_save_a_verifier(squares, params, job, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    # With one claim for all, only the picture tells the label.
    train, val = ([s for s in some if "red" in s.claim] for some in (squares.train, squares.val))
    live = []
    run = job("run", on_step=lambda step, values: live.append(values.get("loss")))
    run = replace(run, out=Path("model"))
    serve = (
        "import ray, sys; from sightcheck.core.cluster import connected\n"
        "from sightcheck.core import cluster; cluster.TOKEN = sys.argv[1]\n"
        "with connected(2): print(ray.get_runtime_context().gcs_address, flush=True); sys.stdin.read()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", serve, cluster.TOKEN], **pipes) as head:
        monkeypatch.setenv("RAY_ADDRESS", head.stdout.readline().strip())
        assert os.environ["RAY_ADDRESS"].startswith("127.0.0.1:")
        monkeypatch.setenv("RAY_AUTH_MODE", "token")
        monkeypatch.setenv("RAY_AUTH_TOKEN", cluster.TOKEN)
        monkeypatch.setattr(cluster.ray_constants, "ENABLE_RAY_CLUSTER", False)
        warm_up(params("warmup", steps=60, workers=2), train, val, run)

    history = History.read(run.log)
    assert history.best["accuracy"] > 0.8
    assert [loss for loss in live if loss] == pytest.approx([row["loss"] for row in history.curves], rel=1e-5)
    answers = load_policy(tmp_path / "model", squares.cache).answer([s.question for s in val])
    right = [answer.ok == sample.label for answer, sample in zip(answers, val, strict=True)]
    assert sum(right) / len(right) == pytest.approx(history.best["accuracy"], abs=1e-5)


def test_without_ray_one_worker_runs_and_two_are_refused(squares, job, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    ran = []
    launch(lambda job: ran.append(os.getpid()), job("a"), 1, squares.params.model)
    assert ran == [os.getpid()]
    with pytest.raises(InputError, match="`ray` extra"):
        launch(ran.append, job("a"), 2, squares.params.model)
