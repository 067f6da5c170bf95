import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from shutil import copy

import pytest
from mlflow import MlflowClient

from sightcheck.cli.pipeline.links import link_library
from sightcheck.core import paths
from sightcheck.core.errors import SightcheckError
from sightcheck.core.overrides import save_overrides
from sightcheck.core.params import Params
from sightcheck.core.profiles import render
from sightcheck.core.sample_files import read_samples, write_samples
from sightcheck.data.streams import duplicate_false
from sightcheck.release.rayjob.store import open_store
from sightcheck.training.history import History
from sightcheck.training.job import Job
from sightcheck.training.warmup import warm_up
from sightcheck.verifier.saving import load_policy

ROOT = Path(__file__).parents[3]
STALL = """
import os, time
from sightcheck.core.tracking import LiveCurves
if "STALL" in os.environ:
    LiveCurves.__call__ = lambda self, step, values: time.sleep(600 * (step == 3))
"""


def test_dvc_repro_trains_on_ray_from_the_checkpoint_that_a_lost_pod_left_in_the_bucket(
    stage, in_a_bucket, operator, squares, empty_store, tmp_path, monkeypatch
):
    # With one claim for all, the head soon needs no second opinion from the base model, which is slow.
    def own(samples):
        images = paths.SAMPLES / "images"
        return [replace(s, images=(Path(copy(s.images[0], images)),)) for s in samples if "red" in s.claim]

    train, val = own(squares.train), own(squares.val)
    write_samples(paths.VAL, val)
    write_samples(paths.STREAMS, duplicate_false(train, 1))
    paths.PARAMS.write_text(
        render(squares.params.model_copy(update={"kubernetes": Params.load().kubernetes}))
    )
    small = ["model.device=cpu", "warmup.steps=30", "train.steps=4", "train.checkpoints=2"]
    params = save_overrides(paths.PARAMS, [*small, "train.learning_rate=1e-4"])
    warm_up(params, train, val, Job(paths.WARMUP_MODEL, tmp_path / "log", tmp_path / "steps", squares.cache))
    Path("stages/train.py").write_text(STALL + (ROOT / "stages/train.py").read_text())

    running, job = stage(), operator.next_job()
    pod = operator.start(job, STALL="", TMPDIR=str(tmp_path))
    saved = open_store(in_a_bucket) / f"jobs/{job['metadata']['name']}/checkpoints"

    def whole():
        return any(name.endswith("step-2") and (saved / name / "whole").read() for name in saved.names())

    operator.until(lambda: pod.poll() is not None or whole())
    pod.kill()
    operator.finish(job, pod)
    with pytest.raises(SightcheckError, match="no result"):
        running.result()

    save_overrides(paths.PARAMS, ["train.workers=2"])
    link_library()
    dvc = [sys.executable, "-m", "dvc"]
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path / "dvc-site"))
    Path(".dvc").mkdir()
    Path(".dvc/config").write_text("[core]\nno_scm = true\nanalytics = false\ncheck_update = false\n")
    copy(ROOT / ".dvcignore", ".")
    copy(empty_store, paths.MLFLOW_STORE)
    with subprocess.Popen([*dvc, "repro", "-s", "train"], stderr=subprocess.PIPE, text=True) as repro:
        operator.run()
        log = repro.stderr.read()
    assert repro.returncode == 0, log
    assert "Waiting for 2 workers" in log
    assert "Resuming from step 2" in log
    assert "models/verifier" in Path("dvc.lock").read_text()
    assert operator.jobs() == []
    assert not paths.CHECKPOINTS.exists()

    history, val = History.read(paths.LOGS["train"]), read_samples(paths.VAL)
    answers = load_policy(paths.VERIFIER, squares.cache).answer([sample.question for sample in val])
    right = [answer.ok == sample.label for answer, sample in zip(answers, val, strict=True)]
    assert sum(right) / len(right) == pytest.approx(history.best["accuracy"], abs=1e-5)
    client = MlflowClient(f"sqlite:///{paths.MLFLOW_STORE.absolute()}")
    [run] = client.search_runs([client.get_experiment_by_name("sightcheck").experiment_id])
    assert {point.step for point in client.get_metric_history(run.info.run_id, "train/reward")} == {
        1,
        2,
        3,
        4,
    }
