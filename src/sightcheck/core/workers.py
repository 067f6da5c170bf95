"""An ordered map, in this process or on Ray workers. With one worker, Ray is never imported."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol, TypeVar

from sightcheck.core.installing import require_extra
from sightcheck.core.progress import say, track

T = TypeVar("T")
R = TypeVar("R")


class Workers(Protocol):
    count: int

    def map(self, work: Callable[[T], R], items: Sequence[T], title: str) -> list[R]:
        """Results in the items' order. A worker keeps one copy of `work`, and so whatever that loads."""
        ...

    def caller(self, work: Callable[[T], R]) -> Callable[[T], R]:
        """`work`, done by a free worker, so that results can be kept as they come. Threads may share it."""
        ...


class _Threads:
    count = 1

    def __init__(self, threads: int) -> None:
        self._threads = threads

    def map(self, work: Callable[[T], R], items: Sequence[T], title: str) -> list[R]:
        with ThreadPoolExecutor(self._threads) as pool:
            return list(track(pool.map(work, items), title, len(items)))

    def caller(self, work: Callable[[T], R]) -> Callable[[T], R]:
        return work


@contextmanager
def start_workers(
    count: int, folders: Iterable[Path], device: str = "cpu", threads: int = 1
) -> Iterator[Workers]:
    """Every worker must see `folders`. `device` is model.device, and `threads` serve a lone worker."""
    if count == 1:
        yield _Threads(threads)
        return
    require_extra("ray", "More than one worker")
    from sightcheck.core.actors import Actors
    from sightcheck.core.cluster import connected, uses_gpus

    with connected(count):
        gpu = uses_gpus(device, count)
        say(f"Waiting for {count} workers, each with {'a GPU' if gpu else 'a CPU'}")
        actors = Actors(count, gpu)
        try:
            actors.must_see(folders)
            yield actors
        finally:
            actors.stop()
