"""The stage's own side: start its RayJob or attach to it, follow it, and bring its outputs home."""

from collections.abc import Callable
from functools import partial
from threading import Event
from time import monotonic, sleep
from typing import TypeVar
from uuid import uuid4

from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.progress import say
from sightcheck.core.tracking import OnStep
from sightcheck.release.kube import KubernetesError, connect
from sightcheck.release.rayjob.checks import require_cluster
from sightcheck.release.rayjob.jobs import RayJob, RayJobs
from sightcheck.release.rayjob.journal import JournalReader
from sightcheck.release.rayjob.manifest import ATTEMPT, PODS, WORKSPACE, manifest
from sightcheck.release.rayjob.order import Order, Outcome
from sightcheck.release.rayjob.store import Attempt, StoreError, open_store
from sightcheck.release.rayjob.transfer import collect, send, tidy
from sightcheck.training.sigterm import noting_sigterm

T = TypeVar("T")
POLL_SECONDS = 2.0
PATIENCE_SECONDS = 600.0  # with an API server or a store that does not answer


class OutOfTouch(SightcheckError):
    """Nothing is known to be wrong with the job, so it is left to run."""


def run_as_rayjob(order: Order, on_step: OnStep) -> None:
    require_cluster(order.params, order.stage)
    Submission(order, on_step).run()


class Submission:
    def __init__(self, order: Order, on_step: OnStep) -> None:
        self._order, self._on_step, self._name = order, on_step, order.name
        self._settings = order.params.kubernetes.rayjob
        self._jobs = RayJobs(connect(order.params.kubernetes.namespace))
        self._store = open_store(self._settings.store)
        self._terminated = Event()

    def run(self) -> None:
        send(self._store, self._order.inputs)
        with noting_sigterm() as self._terminated:
            try:
                job = self._patiently(self._start)
                outcome = self._follow(job)
                self._patiently(lambda: collect(self._store, self._order, outcome.outputs))
            except (OutOfTouch, OSError):  # a full disk here is no fault of the job's either
                raise
            except BaseException:
                self._delete()
                raise
            self._delete()
        try:
            tidy(self._store, self._order, outcome.outputs)
        except StoreError as error:
            say(f"{error}\nThe stage is done all the same, and its next run tidies the store.")

    def _start(self) -> RayJob:
        attempt = Attempt(self._store, self._name, uuid4().hex[:12])
        wanted = manifest(self._order.params, self._order.stage, self._name, attempt.id)
        labels = wanted["metadata"]["labels"]
        for job in self._jobs.sharing_a_store(wanted):
            if job.deleted:
                continue
            if job.name != self._name:
                if job.labels[WORKSPACE] != labels[WORKSPACE] and not job.failed:
                    raise SightcheckError(
                        f"RayJob {job.name} of another workspace uses {self._store.address}. Give this one "
                        f"its own kubernetes.rayjob.store, or run {self._jobs.how_to_delete(job.name)}."
                    )
                say(f"Deleting RayJob {job.name}, whose inputs are out of date")
            elif job.failed:
                say(f"Replacing RayJob {job.name}, which failed ({job.state})")
            elif job.started or job.succeeded or job.labels[PODS] == labels[PODS]:
                say(f"Attaching to RayJob {job.name}")
                return job
            else:
                say(f"Replacing RayJob {job.name}, which has not started and asks for other pods")
            self._jobs.delete(job.name)
        self._wait_for_the_name()
        attempt.order.write(self._order.model_dump_json())
        job = self._jobs.create(wanted)
        say(f"Submitted RayJob {job.name}")
        return job

    def _wait_for_the_name(self) -> None:
        """KubeRay holds on to a deleted job until it has stopped it."""
        deadline = monotonic() + self._settings.start_minutes * 60
        while self._jobs.find(self._name):
            if monotonic() > deadline:
                raise SightcheckError(f"RayJob {self._name} is deleted but stays. Is KubeRay running?")
            self._pause()

    def _follow(self, job: RayJob) -> Outcome:
        attempt = Attempt(self._store, self._name, job.labels[ATTEMPT])
        journal = JournalReader(attempt.journal, self._on_step)
        minutes, since, started = self._settings.start_minutes, monotonic(), False
        told: set[str] = set()
        troubles: list[str] = []
        while not (job.succeeded or job.failed):
            self._pause()
            now = self._patiently(lambda: self._jobs.find(self._name))
            self._patiently(journal.catch_up)
            if now is None or now.deleted or now.uid != job.uid:
                return self._outcome(attempt, "was deleted by someone else.")
            if now.state != job.state:
                say(f"RayJob {self._name}: {now.state}")
            job, started = now, started or now.started
            # A failed job's pods are soon gone, and with them the cause.
            seen = self._patiently(partial(self._jobs.troubles, job))
            troubles = seen or (troubles if job.failed else [])
            for trouble in (trouble for trouble in troubles if trouble not in told):
                say(f"RayJob {self._name}: {trouble}")
                told.add(trouble)
            if not (started or job.succeeded or job.failed) and monotonic() - since > minutes * 60:
                late = f"did not start within kubernetes.rayjob.start_minutes ({minutes:g})."
                raise SightcheckError("\n".join([f"RayJob {self._name} {late}", *(troubles or [job.state])]))
        self._patiently(journal.catch_up)
        causes = filter(None, [job.status.get("message"), *troubles])
        return self._outcome(attempt, "\n".join([f"ended with no result ({job.state}).", *causes]))

    def _outcome(self, attempt: Attempt, otherwise: str) -> Outcome:
        if not (text := self._patiently(attempt.outcome.read)):
            raise SightcheckError(f"RayJob {self._name} {otherwise}")
        outcome = Outcome.model_validate_json(text)
        if outcome.exit_status:
            failure = InputError if outcome.exit_status == InputError.exit_status else SightcheckError
            raise failure(f"RayJob {self._name} failed. {outcome.error}")
        return outcome

    def _patiently(self, work: Callable[[], T]) -> T:
        deadline = None
        while True:
            try:
                return work()
            except (KubernetesError, StoreError) as error:
                if deadline is None:
                    deadline = monotonic() + PATIENCE_SECONDS
                    say(str(error))
                if monotonic() > deadline or (isinstance(error, KubernetesError) and not error.may_pass):
                    raise OutOfTouch(
                        f"{error}\nRayJob {self._name} was left as it is. Run the stage again to attach."
                    ) from None
            self._pause()

    def _pause(self) -> None:
        sleep(POLL_SECONDS)
        if self._terminated.is_set():
            raise SightcheckError("Stopped by SIGTERM. The next run resumes from the last checkpoint.")

    def _delete(self) -> None:
        try:
            self._jobs.delete(self._name)
        except KubernetesError as error:  # it must not hide the stage's own result
            say(f"{error}\nRayJob {self._name} may still run. Use {self._jobs.how_to_delete(self._name)}.")
