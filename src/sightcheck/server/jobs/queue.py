"""This service's own jobs: one runs at a time, and a few wait."""

import shutil
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Condition, Event, Thread

from fastapi import HTTPException

from sightcheck.core.errors import SightcheckError
from sightcheck.core.progress import say
from sightcheck.server.errors import LONGEST_DETAIL, unforeseen
from sightcheck.server.jobs.folder import jobs_folder
from sightcheck.server.jobs.job import CANCELLED, Ending, Job
from sightcheck.server.jobs.store import JobStore, Record, Status
from sightcheck.server.limits import Limits
from sightcheck.server.metrics import Metrics

TENDING_SECONDS, STOPPING_SECONDS, RETRY_SECONDS = 2, 20, 5
UPLOADS_SHARE = 0.75  # of the storage; the rest is for what jobs write
STOPPED = "The service stopped before this job ended. Submit it again."
NO_ROOM = "The unfinished jobs outgrew their storage (--max-job-bytes). Send smaller pictures, or try later."


class Jobs:
    def __init__(self, store: JobStore, limits: Limits, metrics: Metrics) -> None:
        self.store, self._limits, self._metrics = store, limits, metrics
        self._arriving: list[Job] = []
        self._waiting: deque[Job] = deque()
        self._running: Job | None = None
        self._changed, self._stopping = Condition(), Event()
        metrics.open_jobs.set_function(lambda: len(self._own()))
        self._worker = Thread(target=self._work, name="jobs", daemon=True)
        self._keeper = Thread(target=self._keep, name="job keeper", daemon=True)
        self._worker.start()
        self._keeper.start()

    def refuse_if_full(self, upload_bytes: int = 0) -> None:
        own, retry = self._own(), {"Retry-After": str(RETRY_SECONDS)}
        if len(own) >= self._limits.jobs:
            detail = f"The queue is full, with {len(own)} jobs (--max-jobs). Try again shortly."
            raise HTTPException(429, detail, retry)
        promised = sum(job.upload_bytes for job in own)
        if upload_bytes and promised and promised + upload_bytes > UPLOADS_SHARE * self._limits.job_bytes:
            detail = "Other jobs' uploads fill the storage (--max-job-bytes). Try again shortly."
            raise HTTPException(429, detail, retry)

    def submit(self, kind: str, work: Callable[[Job], None]) -> Record:
        return self.start(self.reserve(kind), work)

    def reserve(self, kind: str, upload_bytes: int = 0) -> Job:
        """A place for a job whose files are still arriving. Either `start` or `withdraw` must follow."""
        with self._changed, stored():
            self.refuse_if_full(upload_bytes)
            self._arriving.append(Job(self.store.create(kind), self.store, upload_bytes))
            return self._arriving[-1]

    def start(self, job: Job, work: Callable[[Job], None]) -> Record:
        with self._changed:
            job.work = work
            self._waiting.append(job)
            self._arriving.remove(job)
            self._changed.notify()
            return job.record.model_copy(deep=True)

    def withdraw(self, job: Job) -> None:
        with self._changed:
            self._arriving.remove(job)
        self.store.delete(job.record.id)

    def cancel(self, id: str) -> None:
        """Another service's job ends once that service has seen this."""
        with stored():
            self.store.cancel(id)
            self._drop_cancelled()

    def stop(self) -> None:
        """The running job may finish its step, and keeps what it has done."""
        with self._changed:
            self._stopping.set()
            if running := self._running:
                running.cut_short = running.cut_short or ("failed", STOPPED)
            while self._waiting:
                self._end(self._waiting.pop(), "failed", STOPPED)
            self._changed.notify()
        self._worker.join(STOPPING_SECONDS)
        self._keeper.join(STOPPING_SECONDS)
        if running:
            self._end(running, "failed", STOPPED)

    def tend(self) -> None:
        for job in self._own():
            self.store.keep_alive(job.record.id)
        self._drop_cancelled()
        used = self.store.sweep(3600 * self._limits.job_hours, self._limits.job_bytes)
        self._metrics.job_bytes.set(used)
        if used > self._limits.job_bytes and (running := self._running):
            running.cut_short = running.cut_short or ("failed", NO_ROOM)

    def _own(self) -> list[Job]:
        """Without the lock, so that a slow volume cannot hold up the requests' loop."""
        jobs = dict.fromkeys((*self._arriving, *self._waiting, self._running))  # one may move on meanwhile
        return [job for job in jobs if job and job.record.ended is None]

    def _drop_cancelled(self) -> None:
        with self._changed:
            for job in [job for job in self._waiting if job.should_stop()]:
                self._waiting.remove(job)
                self._end(job, *CANCELLED)

    def _keep(self) -> None:
        troubled = False
        while not self._stopping.wait(TENDING_SECONDS):
            try:
                self.tend()
                troubled = False
            except OSError as error:
                if not troubled:
                    say(f"The jobs' folder cannot be kept in order: {error}")
                troubled = True

    def _work(self) -> None:
        while True:
            with self._changed:
                self._running = None  # and with it, the request's pictures
                self._changed.wait_for(lambda: self._waiting or self._stopping.is_set())
                if self._stopping.is_set():
                    return
                self._running = self._waiting.popleft()
            with self._metrics.job_seconds.labels(self._running.record.kind).time():
                self._end(self._running, *self._attempt(self._running))

    def _attempt(self, job: Job) -> Ending:
        try:
            if not job.should_stop():
                job.record.status = "running"
                self.store.save(job.record)
                job.work(job)
        except SightcheckError as error:
            if not job.obeyed:
                return "failed", str(error)[:LONGEST_DETAIL]
        except Exception as error:  # whatever it is, the next job runs
            say(traceback.format_exc())
            return "failed", unforeseen(error)
        return job.cut_short if job.cut_short and job.obeyed else ("done", None)

    def _end(self, job: Job, status: Status, detail: str | None) -> None:
        shutil.rmtree(job.uploads, ignore_errors=True)
        with self._changed:
            if job.record.ended is not None:
                return
            self._metrics.jobs.labels(job.record.kind, status).inc()
            self.store.end(job.record, status, detail)


@contextmanager
def stored() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HTTPException(507, f"The jobs' folder cannot be written ({error.strerror}).") from None


@contextmanager
def open_jobs(limits: Limits, metrics: Metrics) -> Iterator[Jobs]:
    with jobs_folder() as folder:
        jobs = Jobs(JobStore(folder), limits, metrics)
        try:
            yield jobs
        finally:
            jobs.stop()
