import socket
import subprocess
from pathlib import Path

import pytest

from sightcheck.core.params import Params
from sightcheck.core.profiles import load_profile


def git(*arguments):
    return subprocess.run(["git", *arguments], capture_output=True, text=True, check=True).stdout


def test_a_workspace_is_committed_with_its_profile(sightcheck, tmp_path):
    ended = sightcheck("init", "a/b c", "--profile", "gpu", "--json")
    assert ended.json["workspace"] == str(tmp_path / "a/b c")
    assert Params.load(Path("a/b c/params.yaml")) == load_profile("gpu")
    assert git("-C", "a/b c", "status", "--short") == ""
    assert {"dvc.yaml", "stages/train.py", ".dvc/config"} <= set(git("-C", "a/b c", "ls-files").split())


def test_relative_data_is_found_from_the_workspace(sightcheck, tmp_path):
    for name in ("photos: #1, é", "w/generated"):
        Path(name).mkdir(parents=True)
    sightcheck("init", "w", "--data", "photos: #1, é", "--data", "w/generated", "--data", "generated")
    sources = Params.load(Path("w/params.yaml")).build.sources
    assert sources == (str(tmp_path / "photos: #1, é"), "./generated", "generated")


@pytest.mark.parametrize("name", ["params.yaml", ".gitignore", "stages/mine.py", "models/verifier/mine.pt"])
def test_nothing_of_the_users_is_overwritten_now_or_by_a_run(sightcheck, tmp_path, name):
    mine = tmp_path / name
    mine.parent.mkdir(parents=True, exist_ok=True)
    mine.write_text("mine")
    ended = sightcheck("init", ".")
    assert ended.status == 2
    assert "already there" in ended.err
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [mine]


def test_a_users_own_manifests_are_neither_added_to_nor_committed(sightcheck):
    Path("k8s").mkdir()
    Path("k8s/secret.yaml").write_text("mine")
    ended = sightcheck("init", ".")
    assert ended.status == 0 and "k8s is left as it was" in ended.err
    assert [file.name for file in Path("k8s").iterdir()] == ["secret.yaml"]
    assert git("ls-files", "k8s") == "" and git("ls-files", "flows")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--profile", "tpu"], "the profiles are smoke, cpu, gpu, cluster"),
        (["--data", "missing"], "missing: no such file or folder"),
        (["--data", "."], "holds the workspace's own data/samples"),
    ],
)
def test_bad_options_make_no_folder(sightcheck, options, message):
    ended = sightcheck("init", "w", *options)
    assert ended.status == 2
    assert message in ended.err
    assert not Path("w").exists()


def test_a_cluster_workspace_runs_no_stage_until_it_has_a_server(sightcheck, tmp_path, monkeypatch):
    assert sightcheck("init", "big", "--profile", "cluster").status == 0
    monkeypatch.chdir(tmp_path / "big")
    ended = sightcheck("run")
    assert (ended.status, ended.stages) == (2, [])
    assert "--set train.vllm.url=" in ended.err


def test_a_workspace_gets_what_it_lacks_and_keeps_what_it_has(sightcheck, tmp_path, monkeypatch):
    sightcheck("init", "w")
    monkeypatch.chdir(tmp_path / "w")
    git("rm", "-r", "flows", "k8s")
    Path("stages/train.py").write_text("mine")
    Path(".gitignore").write_text("/mine\r\n!/reports/")
    assert "sightcheck init . --add-missing" in sightcheck("schedule").err

    added = sightcheck("init", ".", "--add-missing", "--json").json["added"]
    assert {"flows/prefect.yaml", "k8s/Dockerfile", ".gitignore"} <= set(added)
    assert git("diff", "--name-only", "HEAD", "--diff-filter=M").split() == [".gitignore", "stages/train.py"]
    assert git("check-ignore", "mine", "mlflow.db", "reports/a").split() == ["mine", "mlflow.db"]
    assert sightcheck("init", ".", "--add-missing", "--json").json["added"] == []


def test_a_pipeline_that_reads_no_corrections_is_pointed_out(sightcheck, tmp_path, monkeypatch):
    sightcheck("init", "w")
    monkeypatch.chdir(tmp_path / "w")
    warning, pipeline, params = "no correction there is trained on", Path("dvc.yaml"), Path("params.yaml")
    assert warning not in sightcheck("init", ".", "--add-missing").err

    pipeline.write_text(pipeline.read_text().replace(" corrections,", ""))
    assert warning in sightcheck("init", ".", "--add-missing").err
    with socket.create_server(("127.0.0.1", 0)) as taken:  # so that it stops before it loads a model
        assert warning in sightcheck("serve", "--port", taken.getsockname()[1]).err

    params.write_text(params.read_text().replace("[generated]", "[generated, ./corrections]"))
    assert warning not in sightcheck("init", ".", "--add-missing").err


def test_the_wheel_carries_the_flows_and_the_manifests(installed, tmp_path):
    installed("sightcheck", "init", "w", cwd=tmp_path)
    assert {"flows/flows.py", "k8s/base/rbac.yaml"} <= set(git("-C", tmp_path / "w", "ls-files").split())


def test_without_git_the_command_that_installs_it_is_given(sightcheck, tmp_path, monkeypatch):
    sightcheck("init", ".")
    monkeypatch.setenv("PATH", str(tmp_path))
    for arguments in (["init", "w"], ["run"]):
        ended = sightcheck(*arguments)
        assert (ended.status, "apt-get install git" in ended.err) == (1, True)
    assert not Path("w").exists()


def test_an_archive_is_refused_before_a_workspace_is_made(sightcheck, tmp_path):
    (tmp_path / "export.ZIP").write_bytes(b"PK")
    ended = sightcheck("init", "made", "--data", "export.ZIP")
    assert (ended.status, (tmp_path / "made").exists()) == (2, False)
    assert "unpack the archive" in ended.err
