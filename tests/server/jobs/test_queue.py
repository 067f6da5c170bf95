"""Two queues on one folder stand for two pods on one volume."""

import errno
import os
import time
from threading import Event

import pytest
from fastapi import HTTPException

from sightcheck.core.errors import InputError
from sightcheck.core.files import write_text
from sightcheck.server.jobs import queue, store
from sightcheck.server.jobs.folder import PREFIX, jobs_folder
from sightcheck.server.jobs.queue import Jobs, open_jobs
from sightcheck.server.jobs.store import JobStore
from sightcheck.server.limits import Limits
from sightcheck.server.metrics import Metrics


@pytest.fixture
def pod(tmp_path):
    started = []

    def start(**limits):
        started.append(Jobs(JobStore(tmp_path), Limits(**limits), Metrics()))
        return started[-1]

    yield start
    for jobs in started:
        jobs.stop()


@pytest.fixture
def reaches(tmp_path, until):
    def wait(id, status):
        until(lambda: (found := JobStore(tmp_path).read(id)).status == status or found.ended)
        found = JobStore(tmp_path).read(id)
        assert found.status == status
        return found

    return wait


def quick(job):
    write_text(job.folder / "made", "x" * 10_000)


def endless(job):
    quick(job)
    while not job.should_stop():
        time.sleep(0.005)


def test_a_job_is_polled_and_cancelled_through_another_service(pod, reaches):
    owner, other = pod(), pod()
    running, waiting = (owner.submit("test", endless).id for _ in range(2))
    reaches(running, "running")
    assert other.store.read(waiting).status == "queued"

    other.cancel(waiting)
    owner.tend()
    assert (other.store.read(waiting).status, other.store.read(running).status) == ("cancelled", "running")
    assert not other.store.work_folder(waiting).exists()
    other.cancel(running)
    reaches(running, "cancelled")


def test_a_full_queue_refuses_until_a_waiting_job_is_cancelled(pod):
    jobs = pod(jobs=2)
    *_, last = (jobs.submit("test", endless) for _ in range(2))
    with pytest.raises(HTTPException) as refused:
        jobs.submit("test", quick)
    assert (refused.value.status_code, refused.value.headers) == (429, {"Retry-After": "5"})
    jobs.cancel(last.id)
    assert jobs.submit("test", quick).status == "queued"


def test_a_failure_is_a_message_without_secrets_and_the_next_job_runs(pod, reaches):
    def failing(error):
        def work(job):
            raise error

        return jobs.submit("test", work).id

    jobs = pod()
    assert reaches(failing(InputError("No such colour.")), "failed").detail == "No such colour."
    detail = reaches(failing(KeyError("sk-secret")), "failed").detail
    assert "KeyError" in detail and "sk-secret" not in detail
    reaches(jobs.submit("test", quick).id, "done")


def test_a_job_is_failed_only_once_its_service_is_silent(pod, reaches, tmp_path):
    def silence(id):
        os.utime(tmp_path / id / store.RECORD, (long_ago := time.time() - store.SILENT_SECONDS - 1, long_ago))

    jobs = pod()
    alive, orphan = reaches(jobs.submit("test", endless).id, "running").id, jobs.store.create("test").id
    silence(alive)
    silence(orphan)
    jobs.tend()
    assert jobs.store.read(alive).status == "running"
    assert (jobs.store.read(orphan).status, jobs.store.read(orphan).detail) == ("failed", store.LOST)


@pytest.mark.parametrize("obeys", [True, False])
def test_stopping_fails_the_unfinished_jobs_and_keeps_their_files(obeys, pod, until, monkeypatch):
    jobs, released = pod(), Event()
    if not obeys:
        monkeypatch.setattr(queue, "STOPPING_SECONDS", 0.01)
    ids = [jobs.submit("test", endless if obeys else lambda job: quick(job) or released.wait()).id]
    ids.append(jobs.submit("test", quick).id)
    until((made := jobs.store.work_folder(ids[0]) / "made").exists)
    jobs.stop()
    released.set()
    assert [(one.status, one.detail) for one in map(jobs.store.read, ids)] == [("failed", queue.STOPPED)] * 2
    assert made.exists()


def test_the_oldest_ended_jobs_give_way_and_all_expire(pod, reaches, tmp_path):
    (tmp_path / "lost+found").mkdir()
    jobs = pod(job_bytes=25_000)
    ids = [reaches(jobs.submit("test", quick).id, "done").id for _ in range(4)]
    running = reaches(jobs.submit("test", lambda job: job.judged_by("1") or endless(job)).id, "running").id
    jobs.store.sweep(3600, 0)
    assert not any(map(jobs.store.read, ids)) and jobs.store.read(running)

    jobs.cancel(running)
    ids = [running, *(reaches(jobs.submit("test", quick).id, "done").id for _ in range(2))]
    jobs.tend()
    assert [bool(jobs.store.read(id)) for id in ids] == [False, True, True]
    assert JobStore(tmp_path).sweep(0, 10**9) == 0
    assert [entry.name for entry in tmp_path.iterdir()] == ["lost+found"]


def test_a_job_that_outgrows_the_storage_is_stopped(pod, reaches, until, monkeypatch):
    monkeypatch.setattr(queue, "TENDING_SECONDS", 3600)
    jobs = pod(job_bytes=5000)
    id = jobs.submit("test", endless).id
    until((jobs.store.work_folder(id) / "made").exists)
    jobs.tend()
    assert reaches(id, "failed").detail == queue.NO_ROOM


def test_a_folder_that_cannot_be_written_is_refused_at_the_start(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SIGHTCHECK_JOBS", str(tmp_path / "file/jobs"))
    with pytest.raises(InputError, match="SIGHTCHECK_JOBS"), open_jobs(Limits(), Metrics()):
        pass


def test_a_job_on_a_full_disk_ends_with_its_cause_which_is_written_once_there_is_room(
    pod, until, monkeypatch, tmp_path
):
    def full(*_):
        raise OSError(errno.ENOSPC, "unused")

    def filling(job):
        monkeypatch.setattr(store, "write_text", full)
        full()

    jobs = pod()
    id = jobs.submit("test", filling).id
    until(lambda: jobs.store.read(id).ended)
    assert "No space left on device" in jobs.store.read(id).detail
    monkeypatch.undo()
    jobs.tend()
    assert JobStore(tmp_path).read(id) == jobs.store.read(id)


def test_a_killed_services_temporary_folder_is_removed_and_a_running_ones_is_not(tmp_path, monkeypatch):
    monkeypatch.delenv("SIGHTCHECK_JOBS", raising=False)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with jobs_folder() as running:
        killed = tmp_path / f"{PREFIX}killed"
        for folder in (running, killed):
            write_text(folder / "photo", "")
        with jobs_folder():
            assert ((running / "photo").exists(), killed.exists()) == (True, False)
    assert not list(tmp_path.iterdir())
