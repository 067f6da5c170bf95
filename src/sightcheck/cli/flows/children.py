"""Processes that end with the one that started them, even when it is killed outright."""

import os
import signal
import subprocess
import sys
import threading
from typing import Any


def start_child(module: str, *arguments: object, **options: Any) -> subprocess.Popen[bytes]:
    """In a session of its own, so that Ctrl-C reaches only the parent, which stops its children in order."""
    command = [sys.executable, "-u", "-P", "-m", module, *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True, **options)


def end_with_parent(output: int | None = None) -> None:
    """In the child. Its standard input is a pipe, which closes when the parent is gone.

    `output` is the reading end of the child's own output. With no reader, printing would kill it in mid-stop.
    """
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        os.read(lifeline, 1)
        os.kill(os.getpid(), signal.SIGTERM)
        while output and os.read(output, 1 << 16):
            pass

    threading.Thread(target=watch, daemon=True).start()
