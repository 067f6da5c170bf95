"""Processes that end with the one that started them, even when it is killed outright."""

import os
import signal
import subprocess
import sys
import threading
from typing import Any


def start_child(module: str, *arguments: object, **options: Any) -> "subprocess.Popen[str]":
    """In a session of its own, so that Ctrl-C reaches only the parent, which stops its children in order."""
    command = [sys.executable, "-u", "-P", "-m", module, *map(str, arguments)]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, start_new_session=True, encoding="utf-8", errors="replace", **options
    )


def end_with_parent() -> None:
    """In the child. Its standard input is a pipe, which closes when the parent is gone."""
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        os.read(lifeline, 1)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()
