import shutil
from uuid import uuid4

from sightcheck.core.files import write_text
from sightcheck.release.rayjob.mirror import CheckpointMirror
from sightcheck.release.rayjob.store import open_store


def test_only_whole_checkpoints_that_the_trainer_kept_come_back(s3_server, tmp_path, monkeypatch):
    for name, value in s3_server.environment.items():
        monkeypatch.setenv(name, value)
    copies, run = open_store(f"s3://{s3_server.bucket}/{uuid4().hex}"), tmp_path / "first/train/abc"
    mirror = CheckpointMirror(tmp_path / "first", copies)
    for step in ("step-0", "step-4", ".step-8.draft"):
        write_text(run / step / "weights", step)
    mirror.update()
    shutil.rmtree(run / "step-0")
    mirror.update()
    (copies / "train+abc+step-8/weights").write("an upload that was cut short")

    CheckpointMirror(tmp_path / "second", copies).restore()
    restored = [path.relative_to(tmp_path).as_posix() for path in (tmp_path / "second").rglob("weights")]
    assert restored == ["second/train/abc/step-4/weights"]
