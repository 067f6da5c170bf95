"""One run and one stage at a time in a workspace, whichever processes have been killed."""

import fcntl
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

import psutil

from sightcheck.core import paths
from sightcheck.core.errors import SightcheckError
from sightcheck.core.files import read_json, try_lock
from sightcheck.core.progress import say

DVC_CLAIMS = Path(".dvc/tmp/rwlock")  # the process that reads or writes each path
DVC_CACHE = Path(".dvc/cache/files/md5")
BUSY = "Another `sightcheck run`, flow or study is at work here."
POLL_SECONDS, STALLED_SECONDS = 0.2, 60


@contextmanager
def alone() -> Iterator[None]:
    """DVC's own lock comes too late: by then `--set` would have changed the settings under the other run."""
    paths.RUN_LOCK.parent.mkdir(exist_ok=True)
    with paths.RUN_LOCK.open("w") as lock:
        if not try_lock(lock):
            raise SightcheckError(BUSY)
        _require_no_dvc()
        _drop_stalled_copies()
        yield


@contextmanager
def as_the_only_stage() -> Iterator[None]:
    """A stage whose DVC is gone stops, since nobody would record its work. The next one waits for that."""
    _end_with_dvc()
    with paths.STAGE_LOCK.open("w") as lock:
        if not try_lock(lock):
            say("Waiting for another stage in this workspace to end.")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _require_no_dvc() -> None:
    """And drop stale claims. DVC stops for good at a file that is cut short, or at a reused process id."""
    try:
        claims, written = read_json(DVC_CLAIMS), DVC_CLAIMS.stat().st_mtime
    except FileNotFoundError:
        return
    except ValueError:
        DVC_CLAIMS.unlink()
        return
    holders = [*claims.get("write", {}).values(), *chain(*claims.get("read", {}).values())]
    for holder in holders:
        with suppress(psutil.Error):
            process = psutil.Process(holder["pid"])
            if process.status() != psutil.STATUS_ZOMBIE and process.create_time() < written:
                raise SightcheckError(f"DVC is at work here: `{holder['cmd']}`, process {process.pid}.")
    if holders:
        DVC_CLAIMS.unlink()


def _drop_stalled_copies() -> None:
    """After a kill or a full disk, DVC leaves in its cache what it had copied of a file, such as a model."""
    for copy in (*DVC_CACHE.glob(".*.tmp"), *DVC_CACHE.glob("*/.*.tmp")):
        with suppress(OSError):
            if time.time() - copy.stat().st_mtime > STALLED_SECONDS:
                copy.unlink()


def _end_with_dvc() -> None:
    """DVC names the stage in the environment of what it starts, which may be a shell above this process."""
    if not (stage := os.environ.get("DVC_STAGE")):
        return
    started = psutil.Process()
    with suppress(psutil.Error):
        while (above := started.parent()) and above.environ().get("DVC_STAGE") == stage:
            started = above
    dvc = started.ppid()

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            while started.ppid() == dvc:
                time.sleep(POLL_SECONDS)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()
