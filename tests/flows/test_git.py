import os
from pathlib import Path

import pytest

from sightcheck.core.errors import InputError, SightcheckError


@pytest.fixture
def git(workspace):
    workspace.pipeline(score={"cmd": "true", "metrics": [{"score.json": {"cache": False}}]})
    return workspace.git


def results(text):
    Path("dvc.lock").write_text(f"schema: '2.0'  # {text}\nstages: {{}}\n")
    Path("score.json").write_text("{}")


def push_from_elsewhere(workspace, name, text="# theirs\n"):
    other = workspace.clone()
    with (other / name).open("a") as file:
        file.write(text)
    workspace.publish(other)


def test_only_results_are_committed_even_by_someone_with_no_identity(git, steps):
    git("config", "--remove-section", "user")
    results("one")
    Path("staged.txt").write_text("mine")
    git("add", "staged.txt")
    Path("stages/train.py").write_text("# mine")
    steps.git.commit_results()
    assert git("show", "--name-only", "--format=").split() == ["dvc.lock", "score.json"]
    assert git("status", "--short").splitlines() == ["A  staged.txt", " M stages/train.py"]


def test_a_commit_that_lost_the_race_to_push_goes_on_top_of_the_winner(workspace, git, steps):
    results("one")
    steps.git.commit_results()
    push_from_elsewhere(workspace, "params.yaml")
    steps.git.push_commits()
    assert "dvc.lock" not in git("ls-tree", "HEAD", cwd=workspace.upstream)

    for step in (steps.git.pull_commits, steps.git.commit_results, steps.git.push_commits):
        step()
    assert git("rev-parse", "HEAD") == git("rev-parse", "HEAD", cwd=workspace.upstream)
    assert "# one" in git("show", "HEAD:dvc.lock")
    assert "# theirs" in git("show", "HEAD:params.yaml")
    assert git("status", "--short") == git("log", "--merges") == ""


@pytest.mark.parametrize("mine", ["edit", "commit", "results"])
def test_a_pull_that_is_no_fast_forward_changes_nothing(workspace, git, steps, mine):
    name = "dvc.lock" if mine == "results" else "stages/train.py"
    if mine == "results":
        results("mine")
        steps.git.commit_results()
    else:
        Path(name).write_text("# mine")
    if mine == "commit":
        git("commit", "--all", "-m", "Mine")
    push_from_elsewhere(workspace, name)
    before = git("rev-parse", "HEAD"), git("status", "--short"), Path(name).read_text()
    with pytest.raises(InputError, match="upstream"):
        steps.git.pull_commits()
    assert (git("rev-parse", "HEAD"), git("status", "--short"), Path(name).read_text()) == before


def test_a_persons_own_commit_is_no_reason_to_push(workspace, git, steps):
    git("commit", "--allow-empty", "-m", "Not ready")
    steps.git.push_commits()
    assert "Not ready" not in git("log", cwd=workspace.upstream)


def test_without_an_upstream_results_are_only_committed(git, steps):
    git("remote", "remove", "origin")
    results("one")
    for step in (steps.git.pull_commits, steps.git.commit_results, steps.git.push_commits):
        step()
    assert "# one" in git("show", "HEAD:dvc.lock")


def test_the_locks_of_a_flows_killed_git_are_removed_and_no_others(git, steps):
    results("one")
    (lock := Path(".git/index.lock")).touch()
    os.utime(lock, (0, 0))
    for _ in range(2):
        with pytest.raises(SightcheckError, match=r"index\.lock"):
            steps.git.commit_results()
    lock.touch()  # as if the attempt above had made it, and been killed
    steps.git.commit_results()
    assert "# one" in git("show", "HEAD:dvc.lock")
