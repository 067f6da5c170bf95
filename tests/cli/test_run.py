"""The pipeline as users run it: the wheel, real DVC and real MLflow."""

import json
import os
import signal
from pathlib import Path

import pytest

from sightcheck.core import paths
from sightcheck.core.sample_files import read_samples, write_samples

STAGES = ["link", "build", "validate", "duplicate", "warmup", "train", "evaluate", "report"]


def results(folder):
    tops = ("data", "models", "logs", "metrics")
    files = [folder / paths.REPORT, *(file for top in tops for file in (folder / top).rglob("*"))]
    return {file: file.read_bytes() for file in files if file.is_file()}


def test_the_wheel_runs_every_stage_and_prints_one_json_object(smoke, installed):
    folder, ended = smoke
    assert (folder / paths.CODE_LINK).resolve() == installed.package.resolve()
    assert ended.json["ran"] == STAGES
    assert ended.json["metrics"] == json.loads((folder / paths.METRICS).read_text())
    for model in ("blind", "base", "warmup", "trained"):
        assert set(ended.json["metrics"][model]["accuracy"]) == {"value", "low", "high", "n"}
    assert Path(ended.json["report"]).read_text().lower().startswith("<!doctype html>")
    assert len(list((folder / paths.CHECKPOINTS / "train").rglob("step-*"))) > 1


def test_the_pipeline_tries_no_address_beyond_loopback(smoke, smoke_namespace):
    assert smoke_namespace.tried(*(f"stages/{stage}." for stage in STAGES)) == []


def test_a_run_leaves_only_the_lock_and_the_metrics_to_commit(smoke, installed):
    assert installed("git", "status", "--short", cwd=smoke[0]).out == "?? dvc.lock\n?? metrics/\n"


def test_a_second_run_runs_no_stage_and_still_prints_the_figures(finished, installed, store):
    assert installed("dvc", "repro", cwd=finished).stages == []
    ended = installed("sightcheck", "run", cwd=finished)
    assert ended.stages == []
    assert "Trained" in ended.out
    assert ended.out.rstrip().endswith(str(finished / paths.REPORT))
    assert len(store(finished)[1]) == 1


def test_one_training_parameter_reruns_training_and_what_follows(finished, installed, store):
    installed("git", "add", ".", cwd=finished)
    installed("git", "commit", "-m", "The first run", cwd=finished)
    ended = installed("dvc", "exp", "run", "--name", "short", "-S", "train.steps=1", cwd=finished)
    assert ended.stages == ["train", "evaluate", "report"]

    changed = installed("dvc", "params", "diff", "--json", cwd=finished).json
    assert list(changed["params.yaml"]) == ["train.steps"]
    figures = installed("dvc", "metrics", "diff", "--all", "--json", cwd=finished).json
    assert {"old", "new"} <= set(figures["metrics/verifier.json"]["trained.accuracy.value"])
    plots = installed("dvc", "plots", "show", "--json", cwd=finished).json["data"]
    assert [bool(plot["content"]["data"]["values"]) for [plot] in plots.values()] == [True] * 4

    first, second = store(finished)[1]
    assert (second.info.run_name, second.info.status) == ("short", "FINISHED")
    assert second.data.params == first.data.params | {"train.steps": "1"}
    assert second.data.tags["stage.train"] == "ran"
    assert second.data.tags["stage.warmup"] == f"reused from run {first.info.run_id}"
    assert second.data.tags["data_hash"] == first.data.tags["data_hash"]
    assert second.data.metrics["warmup/loss"] == pytest.approx(first.data.metrics["warmup/loss"], rel=1e-4)


def test_ctrl_c_in_training_leaves_earlier_results_whole(finished, installed, store):
    before = results(finished)
    process = installed.start("sightcheck", "run", "--set", "train.steps=20", cwd=finished)
    assert any("train, step 0" in line for line in process.stderr)
    second = installed("sightcheck", "run", "--set", "seed=7", cwd=finished, status=1)
    os.killpg(process.pid, signal.SIGINT)
    _, err = process.communicate()

    assert "Another `sightcheck run`" in second.err
    assert "seed: 0" in (finished / paths.PARAMS).read_text()
    assert process.returncode == 130
    assert "Traceback" not in err
    assert results(finished) == before
    assert store(finished)[1][-1].info.status == "KILLED"


def test_samples_that_fail_validation_stop_the_pipeline_and_fail_the_run(finished, installed, store):
    train, test = read_samples(finished / paths.TRAIN), read_samples(finished / paths.TEST)
    write_samples(finished / paths.TRAIN, [*train, *test[:2]])
    installed("dvc", "commit", "--force", "build", cwd=finished)
    before = results(finished)

    ended = installed("sightcheck", "run", cwd=finished, status=2)
    assert ended.stages == ["validate"]
    assert "train.parquet" in ended.err
    assert results(finished) == before
    run = store(finished)[1][-1]
    assert (run.info.status, run.data.tags["stage.validate"]) == ("FAILED", "failed")


def test_plain_dvc_names_a_misspelt_parameter_before_any_work(finished, installed):
    settings = finished / paths.PARAMS
    lines = [*settings.read_text().splitlines(), "trian:", "  steps: 1"]
    settings.write_text("\n".join(lines))
    before = results(finished)
    ended = installed("dvc", "repro", cwd=finished, status=255)
    assert f"params.yaml, line {len(lines) - 1}: trian is not a setting. Did you mean train?" in ended.err
    assert results(finished) == before


def test_settings_edited_during_a_stage_are_not_filed_with_its_outputs(finished, installed):
    script = finished / "stages/duplicate.py"
    edit = 'paths.PARAMS.write_text(paths.PARAMS.read_text().replace("copies: 1", "copies: 2"))\n'
    script.write_text(script.read_text() + edit)
    ended = installed("sightcheck", "run", "duplicate", cwd=finished, status=1)
    assert "params.yaml changed while duplicate was running" in ended.err
    assert installed("sightcheck", "run", "duplicate", cwd=finished).stages == ["duplicate"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set", "seed=1", "--set", "train.stpes=1"], "Did you mean train.steps?"),
        (["--set", "seed=1", "--set", "build.sources=[missing]"], "missing: no such file or folder"),
        (["trian", "--set", "seed=1"], "dvc.yaml has no stage trian"),
    ],
)
def test_a_refused_run_leaves_the_settings_untouched(sightcheck, arguments, message):
    sightcheck("init", ".")
    before = paths.PARAMS.read_bytes()
    ended = sightcheck("run", *arguments)
    assert (ended.status, ended.out) == (2, "")
    assert message in ended.err
    assert paths.PARAMS.read_bytes() == before


@pytest.mark.parametrize("command", ["run", "report"])
def test_outside_a_workspace_the_user_is_sent_to_init(sightcheck, tmp_path, command):
    ended = sightcheck(command)
    assert ended.status == 2
    assert "sightcheck init" in ended.err
    assert list(tmp_path.iterdir()) == []


def test_a_warm_up_alone_has_its_rayjob_checked_before_anything_is_saved(sightcheck, tmp_path, monkeypatch):
    sightcheck("init", "w")
    monkeypatch.chdir(tmp_path / "w")
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    before = (tmp_path / "w/params.yaml").read_text()
    remote = ["--set", "kubernetes.rayjob.enabled=true", "--set", "kubernetes.rayjob.store=/elsewhere"]

    ended = sightcheck("run", "warmup", *remote)

    assert ended.status == 2
    assert "pods do not share" in ended.err
    assert (tmp_path / "w/params.yaml").read_text() == before
