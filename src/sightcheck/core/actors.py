"""The Ray actors behind `start_workers`."""

import os
import pickle
import socket
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

import ray
from ray import cloudpickle
from ray.util import ActorPool

from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.progress import track

T = TypeVar("T")
R = TypeVar("R")
RESTARTS = 3
# A call costs about a millisecond, so cheap items go in runs; short ones keep all workers busy to the end.
LONGEST_RUN, RUNS_PER_WORKER = 16, 8


class Actors:
    def __init__(self, count: int, gpu: bool) -> None:
        self.count = count
        actor: Any = ray.remote(_Actor).options(
            num_cpus=1, num_gpus=int(gpu), max_restarts=RESTARTS, max_task_retries=RESTARTS
        )
        self._actors = [actor.remote(gpu) for _ in range(count)]

    def must_see(self, folders: Iterable[Path]) -> None:
        """Or a worker would take sound photos for missing ones."""
        present = sorted(folder.absolute() for folder in {Path(), *folders} if folder.is_dir())
        with _explaining_deaths():
            faults = ray.get([actor.look_for.remote(present) for actor in self._actors])
        if fault := next(filter(None, faults), None):
            raise InputError(fault)

    def map(self, work: Callable[[T], R], items: Sequence[T], title: str) -> list[R]:
        results = dict(track(self._as_they_finish(work, items), title, len(items)))
        return [results[at] for at in range(len(items))]

    def caller(self, work: Callable[[T], R]) -> Callable[[T], R]:
        packed, here, free = cloudpickle.dumps(work), Path.cwd(), SimpleQueue[Any]()
        for actor in self._actors:
            free.put(actor)

        def call(item: T) -> R:
            actor = free.get()
            try:
                with _explaining_deaths():
                    [(_, result)] = _unpacked(ray.get(actor.run.remote(packed, here, 0, [item])))
            finally:
                free.put(actor)
            return result

        return call

    def stop(self) -> None:
        for actor in self._actors:
            ray.kill(actor)

    def _as_they_finish(self, work: Callable[[T], R], items: Sequence[T]) -> Iterator[tuple[int, R]]:
        packed, here = cloudpickle.dumps(work), Path.cwd()
        size = max(1, min(LONGEST_RUN, len(items) // (RUNS_PER_WORKER * self.count)))

        def send(actor: Any, start: int) -> Any:
            return actor.run.remote(packed, here, start, items[start : start + size])

        # The pool gives each worker one run at a time, so Ray never holds more than that.
        with _explaining_deaths():
            for reply in ActorPool(self._actors).map_unordered(send, list(range(0, len(items), size))):
                yield from _unpacked(reply)


class _Actor:
    def __init__(self, gpu: bool) -> None:
        if not gpu:  # a saved verifier takes any GPU that it finds
            os.environ["CUDA_VISIBLE_DEVICES"] = ""
        self._unpack = lru_cache(maxsize=1)(pickle.loads)

    def look_for(self, folders: Sequence[Path]) -> str | None:
        for folder in folders:
            if not folder.is_dir():
                where = f"a worker on {socket.gethostname()}"
                return f"{folder}: {where} cannot see this folder. Mount it at that path on every node."
        return None

    def run(self, packed: bytes, here: Path, start: int, items: Sequence[Any]) -> bytes | SightcheckError:
        os.chdir(here)
        try:
            # As bytes, since arrays would stay views of Ray's store, and fill it.
            return pickle.dumps(list(enumerate(map(self._unpack(packed), items), start)))
        except SightcheckError as error:  # raised, it would come wrapped in a traceback
            return error


def _unpacked(reply: bytes | SightcheckError) -> list[tuple[int, Any]]:
    if isinstance(reply, SightcheckError):
        raise reply
    return pickle.loads(reply)


@contextmanager
def _explaining_deaths() -> Iterator[None]:
    try:
        yield
    except (ray.exceptions.RayActorError, ray.exceptions.OutOfMemoryError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise SightcheckError(
            f"A worker died, and {RESTARTS} restarts did not help. If memory ran out, use fewer. {cause}"
        ) from None
