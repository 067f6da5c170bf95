"""The one thread that asks the served verifier. It answers whatever is waiting as one batch."""

import gc
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from threading import Condition, Lock, Thread
from typing import TypeVar

from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.samples import Question
from sightcheck.models.backbone import release_backbones
from sightcheck.server.metrics import Metrics
from sightcheck.verifier.verdict import Verdict
from sightcheck.verifier.verifier import Verifier

BATCH_CLAIMS, BATCH_PICTURES = 256, 32
GATHERING_SHARE, MOST_GATHERING_SECONDS = 0.1, 0.05
T = TypeVar("T")


@dataclass(frozen=True)
class Served:
    verifier: Verifier
    version: str

    def is_up(self) -> bool:
        """False when it stands in front of a vLLM that is down, or that now has other weights."""
        try:
            self.verifier.ping()
        except SightcheckError:
            return False
        return True


@dataclass(frozen=True)
class Judged:
    verdicts: list[Verdict]
    version: str


@dataclass(frozen=True, eq=False)
class Job:
    questions: Sequence[Question]  # about the same pictures
    outcome: Future[Judged] = field(default_factory=Future)


class ModelThread:
    served: Served  # from the first switch on

    def __init__(self, metrics: Metrics) -> None:
        self._metrics = metrics
        self._jobs: deque[Job] = deque()
        self._switches: deque[Callable[[], None]] = deque()
        self._changed = Condition()
        # A load waits for both, so a job's models and the robots' detector hold it off, but not each other.
        self.loading, self.detecting = Lock(), Lock()
        self._stopping = False
        self._thread = Thread(target=self._run, name="model", daemon=True)
        self._thread.start()

    def ask(self, questions: Sequence[Question]) -> Future[Judged]:
        """Cancelling the future takes the questions out of the queue, unless their batch has begun."""
        job = Job(questions)
        with self._changed:
            if self._stopping:
                raise SightcheckError("The service is stopping.")
            self._jobs.append(job)
            self._changed.notify()
        job.outcome.add_done_callback(self._forget)
        return job.outcome

    def switch(self, load: Callable[[], Verifier], version: str, beside: bool = False) -> None:
        """Load a verifier, try it, and let it replace the present one; or raise, and leave that in place.

        With `beside`, the caller loads and tries it while this thread answers.
        """
        if beside:
            with self.loading:
                tried = _tried(load)
        else:
            tried = self.between_batches(partial(_tried, load))

        def adopt() -> None:
            replaces = hasattr(self, "served")
            if isinstance(tried, Verifier):
                self.served = Served(tried, version)
                self._metrics.model.info({"version": version})
            if replaces:
                release_backbones()
                gc.collect()  # a verifier's caches refer back to it

        self.between_batches(adopt)
        if not isinstance(tried, Verifier):
            raise tried

    def between_batches(self, load: Callable[[], T]) -> T:
        """Loading sets PyTorch's default type and uses the shared tokenizer, which would spoil a batch."""
        outcome: Future[T] = Future()

        def attempt() -> None:
            try:
                outcome.set_result(load())
            except Exception as error:
                outcome.set_exception(error)

        with self.loading, self.detecting:
            with self._changed:
                self._switches.append(attempt)
                self._changed.notify()
            return outcome.result()

    def stop(self) -> None:
        """After the questions that are waiting."""
        with self._changed:
            self._stopping = True
            self._changed.notify()
        self._thread.join()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._jobs or self._switches or self._stopping)
                if self._stopping and not self._jobs:
                    return
            if self._switches:
                self._switches.popleft()()
            started = time.monotonic()
            self._gather(self._answer_batch(), time.monotonic() - started)

    def _answer_batch(self) -> int:
        """Gives the number of clients that were in the batch or behind it."""
        batch: list[Job] = []
        claims = pictures = 0
        with self._changed:
            while self._jobs and claims < BATCH_CLAIMS and pictures < BATCH_PICTURES:
                if (job := self._jobs.popleft()).outcome.set_running_or_notify_cancel():
                    batch.append(job)
                    claims += len(job.questions)
                    pictures += len(job.questions[0].pictures)
        if not batch:
            return 0
        self._metrics.batches.observe(len(batch))
        self._answer(batch)
        return len(batch) + len(self._jobs)

    def _gather(self, clients: int, batch_seconds: float) -> None:
        """Clients that were just answered often ask again at once, and would just miss the next batch."""
        with self._changed:
            patience = min(GATHERING_SHARE * batch_seconds, MOST_GATHERING_SECONDS)
            self._changed.wait_for(lambda: len(self._jobs) >= clients, patience)

    def _answer(self, batch: list[Job]) -> None:
        try:
            verdicts = self.served.verifier.judge([question for job in batch for question in job.questions])
        except Exception as error:
            # With vLLM down, asking again for each request would only multiply the wait.
            hits_all = len(batch) == 1 or not self.served.is_up()
            for job in batch:
                if hits_all:
                    job.outcome.set_exception(error)
                else:
                    self._answer([job])  # to find whose fault it is
            return
        self._metrics.count_verdicts(verdicts)
        take = partial(islice, iter(verdicts))
        for job in batch:
            job.outcome.set_result(Judged(list(take(len(job.questions))), self.served.version))

    def _forget(self, outcome: Future[Judged]) -> None:
        if outcome.cancelled():
            with self._changed:
                self._jobs = deque(job for job in self._jobs if job.outcome is not outcome)


def _tried(load: Callable[[], Verifier]) -> Verifier | SightcheckError:
    try:
        verifier = load()
        verifier.try_out()
    except Exception as error:
        # A new error, since this one's traceback would keep the failed model in memory.
        cause = str(error) if isinstance(error, SightcheckError) else f"{type(error).__name__}: {error}"
        return InputError(cause) if isinstance(error, InputError) else SightcheckError(cause)
    return verifier
