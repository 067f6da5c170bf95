"""Real DVC, over a stage that only waits."""

import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from dvc.utils.serialize import _yaml  # now, or DVC's logger would keep the first test's output

from sightcheck.cli.exits import FULL_DISK
from sightcheck.cli.pipeline.locks import DVC_CACHE, DVC_CLAIMS
from sightcheck.core import paths

WAITING = """
import os, signal
from pathlib import Path

signal.signal(signal.SIGTERM, lambda *_: Path("saved").touch() or os._exit(1))
print("stage", os.getpid(), flush=True)
signal.pause()
"""


@pytest.fixture
def workspace(sightcheck, tmp_path, monkeypatch):
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path / ".sightcheck/dvc-site"))
    assert sightcheck("init", ".").status == 0
    stages = {name: {"cmd": f"touch {name}", "outs": [name]} for name in ("first", "second")}
    stages["waiting"] = {"cmd": f"{paths.LAUNCHER} waiting.py; true", "outs": ["first.txt"]}
    paths.PIPELINE.write_text(json.dumps({"stages": stages}))
    return sightcheck


def test_plain_dvc_keeps_a_second_run_out_and_its_stage_ends_when_it_is_killed(workspace, until):
    Path("waiting.py").write_text(WAITING)
    command = [sys.executable, "-m", "dvc", "repro", "waiting"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as dvc:
        stage = psutil.Process(next(int(line.split()[1]) for line in dvc.stdout if line.startswith("stage ")))
        try:
            before, refused = paths.PARAMS.read_bytes(), workspace("run", "first", "--set", "seed=7")
            dvc.kill()
            until(Path("saved").exists)
        finally:
            dvc.kill()
            if not Path("saved").exists():
                stage.kill()
    assert (refused.status, paths.PARAMS.read_bytes()) == (1, before)
    assert f"process {dvc.pid}" in refused.err
    assert workspace("run", "first", "--json").json["ran"] == ["first"]


@pytest.mark.parametrize("fault", ["cut short", "a reused process id"])
def test_what_a_killed_dvc_left_is_cleared_by_the_next_run(workspace, fault):
    claims = json.dumps({"write": {str(Path("first").resolve()): {"pid": os.getppid(), "cmd": "dvc repro"}}})
    DVC_CLAIMS.parent.mkdir(exist_ok=True)
    DVC_CLAIMS.write_text(claims[:9] if fault == "cut short" else claims)
    (DVC_CACHE / "ed").mkdir(parents=True)
    stalled, growing = DVC_CACHE / "ed/.a.tmp", DVC_CACHE / "ed/.b.tmp"
    for file in (stalled, growing):
        file.write_text("half")
    for file in (DVC_CLAIMS, stalled):
        os.utime(file, (0, 0))  # before that process began
    assert workspace("run", "first", "--json").json["ran"] == ["first"]
    assert (stalled.exists(), growing.exists()) == (False, True)


def test_a_full_disk_leaves_dvcs_record_of_earlier_stages_whole(workspace, monkeypatch):
    def fail(content, file):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    workspace("run", "first")
    with monkeypatch.context() as patch:
        patch.setattr(_yaml, "_dump", fail)
        ended = workspace("run", "second")
    assert (ended.status, FULL_DISK in ended.err) == (1, True)
    assert workspace("run", "first", "second", "--json").json["ran"] == ["second"]
