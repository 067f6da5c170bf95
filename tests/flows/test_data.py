import shutil
import sys
from pathlib import Path

import pytest

from sightcheck.core.errors import InputError, SightcheckError

FIRST = {"kept": "1", "relabelled": "2", "withdrawn": "3", "disliked": "4"}


def change(folder, **files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text) if text else (folder / name).unlink()


def photos():
    return {file.name: file.read_text() for file in Path("photos").iterdir()}


@pytest.fixture
def pull(workspace, steps):
    """Photos and a model have been published. The result pulls as the flows do."""
    change(Path("photos"), **FIRST)
    workspace.dvc("add", "photos")
    workspace.pipeline(train={"cmd": "cat photos/* > model", "deps": ["photos"], "outs": ["model"]})
    workspace.dvc("repro")
    workspace.publish()

    def run():
        for step in (steps.data.note_sources, steps.git.pull_commits, steps.data.pull_data):
            step()

    return run


@pytest.fixture
def colleague(workspace, steps, pull):
    def publish(send=True, **files):
        steps.data.push_data()
        other = workspace.clone()
        workspace.dvc("pull", cwd=other)
        change(other / "photos", **files)
        workspace.dvc("repro", cwd=other)
        workspace.publish(other)
        if send:
            workspace.dvc("push", cwd=other)
        return other

    return publish


def test_changes_made_here_and_elsewhere_are_both_kept(pull, colleague):
    other = colleague(relabelled="two", withdrawn=None, theirs="5")
    change(Path("photos"), mine="6", disliked=None)
    for _ in range(2):
        pull()
        assert photos() == {"kept": "1", "relabelled": "two", "theirs": "5", "mine": "6"}
    assert Path("model").read_text() == (other / "model").read_text()


def test_a_file_changed_on_both_sides_stops_the_pull_and_stays(pull, colleague):
    colleague(relabelled="theirs", withdrawn=None)
    change(Path("photos"), relabelled="mine")
    Path("model").write_text("mine")
    with pytest.raises(InputError, match="photos/relabelled: changed both here and in"):
        pull()
    assert photos() == FIRST | {"relabelled": "mine"}
    assert Path("model").read_text() == "mine"


def test_photos_that_were_never_pushed_are_waited_for(workspace, pull, colleague):
    other = colleague(theirs="5", send=False)
    with pytest.raises(SightcheckError, match="photos: not in DVC's cache or remote"):
        pull()
    assert photos() == FIRST
    workspace.dvc("push", cwd=other)
    pull()
    assert photos() == FIRST | {"theirs": "5"}


def test_an_output_that_the_remote_lacks_is_left_for_its_stage(pull):
    Path("model").unlink()
    shutil.rmtree(".dvc/cache")
    pull()
    assert photos() == FIRST
    assert not Path("model").exists()


def test_a_fresh_clone_pulls_from_s3(workspace, steps, pull, s3_server, monkeypatch):
    for name, value in s3_server.environment.items():
        monkeypatch.setenv(name, value)
    workspace.dvc("remote", "modify", "store", "url", f"s3://{s3_server.bucket}/flows")
    workspace.publish()
    steps.data.push_data()
    assert s3_server.client.list_objects_v2(Bucket=s3_server.bucket, Prefix="flows/")["KeyCount"] >= len(
        FIRST
    )
    monkeypatch.chdir(workspace.clone())
    pull()
    assert photos() == FIRST
    assert Path("model").read_text() == (workspace.folder / "model").read_text()


def test_a_remote_on_s3_without_the_extra_gets_the_command_that_installs_it(workspace, steps, monkeypatch):
    workspace.dvc("remote", "modify", "store", "url", "s3://bucket/verifier")
    monkeypatch.setitem(sys.modules, "dvc_s3", None)
    with pytest.raises(InputError, match=r"remote store needs the `s3` extra.*pip install .*dvc-s3"):
        steps.data.push_data()
