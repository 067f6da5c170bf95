"""The open episodes. An agent lives in this process's memory, and its trace in the jobs' folder."""

import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from threading import BoundedSemaphore, Event, Lock, Thread

from fastapi import HTTPException

from sightcheck.core.errors import SightcheckError
from sightcheck.core.progress import say
from sightcheck.navigation.agent import Agent
from sightcheck.navigation.senses import Action, Command, Point, Pose
from sightcheck.server.errors import LONGEST_DETAIL, unforeseen
from sightcheck.server.jobs.job import Job
from sightcheck.server.jobs.queue import RETRY_SECONDS, TENDING_SECONDS, stored
from sightcheck.server.jobs.store import JobStore, Record, Status
from sightcheck.server.limits import Limits
from sightcheck.server.metrics import Metrics
from sightcheck.server.navigating.bodies import Commanded, Posted
from sightcheck.server.navigating.observations import Senses, check_place, observation_of

KIND = "navigate"
CLOSED = "The episode was closed before the agent stopped."
IDLE = "No observation came for {:g} seconds (--idle-seconds), so the episode was closed."
STOPPED = "The service stopped before this episode ended. Open another."
ELSEWHERE = "This episode is not open here: it has ended, or another process of the service has it."


@dataclass(frozen=True)
class Exchange:
    number: int
    pose: Pose
    answer: Commanded


@dataclass(eq=False)
class Episode:
    job: Job
    agent: Agent | None  # None once it has ended
    senses: Senses
    start: Point | None = None
    last: Exchange | None = None
    heard: float = field(default_factory=time.monotonic)
    busy: Lock = field(default_factory=Lock)


class Episodes:
    def __init__(self, store: JobStore, limits: Limits, metrics: Metrics) -> None:
        self._store, self._limits, self._metrics = store, limits, metrics
        # One that has stopped stays until it is idle, since its last answer may be asked for again.
        self._known: dict[str, Episode] = {}
        self._places, self._stopping = BoundedSemaphore(limits.episodes), Event()
        # Threads of their own, so that slow planners cannot starve the probes.
        self.threads = ThreadPoolExecutor(limits.queue, "episode")
        self._keeper = Thread(target=self._keep, name="episode keeper", daemon=True)
        self._keeper.start()

    def open(self, agent_for: Callable[[Job], Agent], senses: Senses) -> str:
        with stored():
            if not self._places.acquire(blocking=False):
                detail = f"{self._limits.episodes} episodes are open (--max-episodes). Try again shortly."
                raise HTTPException(429, detail, {"Retry-After": str(RETRY_SECONDS)})
            job = None
            try:
                job = Job(self._store.create(KIND), self._store)
                self._known[job.record.id] = Episode(job, agent_for(job), senses)
            except BaseException:
                self._places.release()
                if job:
                    self._store.delete(job.record.id)
                raise
        self._metrics.open_episodes.inc()
        return job.record.id

    def observe(self, record: Record, posted: Posted) -> Commanded:
        if not (episode := self._known.get(record.id)):
            raise HTTPException(409, record.detail or ELSEWHERE)
        with _held(episode):
            last, pose = episode.last, Pose(posted.position, posted.heading)
            if last and (last.number, last.pose) == (posted.number, pose):
                return last.answer
            if not (agent := episode.agent):
                raise HTTPException(409, episode.job.record.detail or "The episode has ended.")
            if posted.number != (expected := last.number + 1 if last else 0):
                raise HTTPException(
                    409, f"number: the next is {expected}. A retry must repeat the last one's pose."
                )
            asked, robot = Command(None), agent.trace.robot
            if last and episode.start:
                check_place(pose.position, episode.start, last.pose.position, robot)
                asked = Command(last.answer.action, last.answer.depth, last.answer.colour)
            observation = observation_of(posted, asked, robot, episode.senses, self._limits.pixels)
            with stored(), self._ending_on_failure(episode):
                command = agent.act(observation)
            answer = Commanded(
                action=command.action, depth=command.depth, colour=command.colour, status=agent.trace.status
            )
            episode.start, episode.last = (
                episode.start or pose.position,
                Exchange(posted.number, pose, answer),
            )
            if command.action == Action.STOP:
                self._end(episode, "done", None)
            return answer

    def close(self, id: str) -> None:
        if not (episode := self._known.get(id)):
            raise HTTPException(409, ELSEWHERE)
        with _held(episode):
            self._end(episode, "cancelled", CLOSED)

    def tend(self) -> None:
        for id, episode in list(self._known.items()):
            if episode.agent:
                with suppress(OSError):  # its next step will say so
                    self._store.keep_alive(id)
            idle = time.monotonic() - episode.heard > self._limits.idle_seconds
            if idle and episode.busy.acquire(blocking=False):
                self._end(episode, "cancelled", IDLE.format(self._limits.idle_seconds))
                self._known.pop(id, None)
                episode.busy.release()

    def stop(self) -> None:
        self._stopping.set()
        self._keeper.join()
        self.threads.shutdown()
        for episode in list(self._known.values()):
            self._end(episode, "failed", STOPPED)

    def _keep(self) -> None:
        while not self._stopping.wait(TENDING_SECONDS):
            self.tend()

    @contextmanager
    def _ending_on_failure(self, episode: Episode) -> Iterator[None]:
        """An agent that has raised cannot go on."""
        try:
            yield
        except SightcheckError as error:
            self._end(episode, "failed", str(error)[:LONGEST_DETAIL])
            raise SightcheckError(str(error)) from None  # never the robot's fault, whatever its kind
        except Exception as error:
            self._end(episode, "failed", unforeseen(error))
            raise

    def _end(self, episode: Episode, status: Status, detail: str | None) -> None:
        if not (agent := episode.agent):
            return
        record, episode.agent = episode.job.record, None
        try:
            agent.close()
        except Exception:  # whatever it is, its place is given back and the keeper goes on
            say(f"An episode's replay cannot be written.\n{traceback.format_exc()}")
        self._store.end(record, status, detail)
        if status != "done":
            del self._known[record.id]
        self._metrics.open_episodes.dec()
        self._metrics.episodes.labels(agent.trace.status if status == "done" else status).inc()
        self._places.release()


@contextmanager
def _held(episode: Episode) -> Iterator[None]:
    if not episode.busy.acquire(blocking=False):
        raise HTTPException(429, "The episode is busy with an observation. Ask again.", {"Retry-After": "1"})
    try:
        yield
    finally:
        episode.heard = time.monotonic()
        episode.busy.release()
