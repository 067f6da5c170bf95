"""A job's output and curves, as numbered pages in the store. Unlike a pod's log, they outlast the pod."""

import io
import json
import sys
from collections import deque
from collections.abc import Mapping
from typing import Any, TextIO

from sightcheck.core.tracking import OnStep
from sightcheck.release.rayjob.store import Place


class JournalWriter(io.TextIOBase):
    """Stands in for a stream, which still gets all the text."""

    def __init__(self, pages: Place, stream: TextIO) -> None:
        self._pages, self._stream = pages, stream
        self._entries: deque[Any] = deque()  # text, or a step with its values
        self._page: list[Any] = []
        self._count = len(pages.names())  # KubeRay submits the job again to a head that has restarted

    def write(self, text: str) -> int:
        self._entries.append(text)
        return self._stream.write(text)

    def flush(self) -> None:
        self._stream.flush()

    def on_step(self, step: int, values: Mapping[str, float]) -> None:
        self._entries.append((step, {name: float(value) for name, value in values.items()}))

    def publish(self) -> None:
        """A page that fails is sent again as it was, since the reader may have got it all the same."""
        for _ in ("the page that failed", "what came since"):
            self._page = self._page or [self._entries.popleft() for _ in range(len(self._entries))]
            if self._page:
                (self._pages / f"{self._count}.json").write(json.dumps(self._page))
                self._page, self._count = [], self._count + 1


class JournalReader:
    def __init__(self, pages: Place, on_step: OnStep) -> None:
        self._pages, self._on_step = pages, on_step
        self._count = 0

    def catch_up(self) -> None:
        while page := (self._pages / f"{self._count}.json").read():
            self._count += 1
            for entry in json.loads(page):
                if isinstance(entry, str):
                    sys.stderr.write(entry)
                else:
                    self._on_step(*entry)
        sys.stderr.flush()
