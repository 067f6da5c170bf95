"""Progress and notices, on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

from tqdm import tqdm

from sightcheck.core.safe_text import inert

T = TypeVar("T")
SECONDS_BETWEEN_LINES = 10


def say(message: str) -> None:
    tqdm.write(inert(message), file=sys.stderr)


def track(items: Iterable[T], title: str, total: int | None = None) -> Iterator[T]:
    """On a terminal, a bar once the work has taken two seconds. In a log, a whole line now and then."""
    if sys.stderr.isatty():
        yield from tqdm(items, desc=title, total=total, delay=2, file=sys.stderr)
        return
    total = len(items) if total is None and isinstance(items, Sized) else total
    started = shown = time.monotonic()
    for done, item in enumerate(items, start=1):
        yield item
        if (now := time.monotonic()) - shown >= SECONDS_BETWEEN_LINES:
            say(tqdm.format_meter(done, total, now - started, ncols=0, prefix=title))
            shown = now
