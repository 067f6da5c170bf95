import shutil

import pytest

from sightcheck.core import files
from sightcheck.core.errors import SightcheckError
from sightcheck.core.files import atomic_folder, write_text


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def publish(folder, text):
    with atomic_folder(folder) as draft:
        (draft / "result").write_text(text)


def leave(folder, text="half"):
    """As a killed process would: there, and locked by nobody."""
    folder.mkdir()
    (folder / "result").write_text(text)


def test_the_draft_of_a_killed_run_goes_with_the_next_and_that_of_a_live_one_stays(tmp_path):
    leave(tmp_path / ".out.0123abcd.draft")
    leave(tmp_path / ".out.mine.draft")
    with atomic_folder(tmp_path / "out") as slow:
        (slow / "result").write_text("slow")
        publish(tmp_path / "out", "quick")
    assert (tmp_path / "out/result").read_text() == "slow"
    assert names(tmp_path) == [".out.mine.draft", "out"]


def test_a_folder_that_a_kill_left_aside_comes_back(tmp_path):
    leave(tmp_path / ".out.0123abcd.former", "whole")
    with pytest.raises(ZeroDivisionError), atomic_folder(tmp_path / "out"):
        raise ZeroDivisionError
    assert (names(tmp_path), (tmp_path / "out/result").read_text()) == (["out"], "whole")


def test_drafts_of_other_names_go_only_when_they_are_old(tmp_path, monkeypatch):
    (left := tmp_path / ".other.json.0123abcd.draft").write_text("{")
    publish(tmp_path / "out", "new")
    assert left.exists()
    monkeypatch.setattr(files, "ABANDONED_SECONDS", -1)
    write_text(tmp_path / "new.json", "{}")
    assert names(tmp_path) == ["new.json", "out"]


def test_a_draft_that_lost_files_is_not_published(tmp_path):
    publish(tmp_path / "out", "whole")
    with pytest.raises(SightcheckError, match="another run"), atomic_folder(tmp_path / "out") as draft:
        shutil.rmtree(draft)
        write_text(draft / "result", "the rest")
    assert (tmp_path / "out/result").read_text() == "whole"
