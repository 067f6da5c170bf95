"""What a whole command costs, from its start to its end."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event, Thread

import psutil

from harness.sides import Record

PROGRAMS = Path(sys.executable).parent
SECONDS_BETWEEN_LOOKS = 0.5


def run_command(command: Sequence[str | Path], folder: Path, status: int = 0) -> Record:
    """Wall time, and the CPU time and peak resident memory of the command with all its children."""
    ended, totals = Event(), [0]

    def watch(root: psutil.Process) -> None:
        while not ended.wait(SECONDS_BETWEEN_LOOKS):
            with suppress(psutil.Error):  # one of them has just ended
                totals.append(sum(one.memory_info().rss for one in (root, *root.children(recursive=True))))

    with TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
        Thread(target=watch, args=(psutil.Process(process.pid),), daemon=True).start()
        _, outcome, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        ended.set()
        if os.waitstatus_to_exitcode(outcome) != status:
            output.seek(0)
            sys.exit(f"{output.read()}{' '.join(map(str, command))} failed, so there is no result.")
    # The kernel knows the largest single process's peak, which may fall between two looks.
    largest = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {
        "seconds": round(seconds, 3),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 3),
        "peak_mib": max(largest, *totals) >> 20,
    }
