"""The pipeline's stages, one at a time."""

import os
from collections import deque

from dvc.exceptions import DvcException
from dvc.repo import Repo
from dvc.repo.reproduce import get_active_graph, plan_repro
from dvc.stage import Stage

from sightcheck.cli.flows.children import start_child
from sightcheck.cli.flows.data import note_sources
from sightcheck.cli.flows.run import log, note
from sightcheck.cli.pipeline.reproduce import prepare
from sightcheck.core import paths
from sightcheck.core.errors import InputError, SightcheckError

STAGE_PROCESS = "sightcheck.cli.flows.stage_process"
LINES_OF_CAUSE = 12


def plan(last: str | None = None) -> list[str]:
    """The stages of `dvc repro`, or those up to `last`, in order."""
    prepare([last] if last else [], [])
    try:
        with Repo() as repo:
            return [stage.addressing for stage in _planned(repo, last)]
    except DvcException as error:
        raise InputError(str(error)) from None


def reproduce(name: str) -> None:
    """Run a stage if it is out of date."""
    with Repo() as repo, repo.lock:
        [stage] = repo.stage.collect(name)
        if not stage.changed():
            log("Up to date.")
            return
    _run(name)
    if stage.is_data_source:
        note_sources()
    note("Ran.")


def result_files() -> list[str]:
    """What stages write for git to keep: locks, .dvc files, and outputs that DVC does not cache."""
    with Repo() as repo:
        stages = _planned(repo)
        locks = [
            stage.relpath if stage.is_data_source else stage.dvcfile._lockfile.relpath for stage in stages
        ]
        outs = [str(out) for stage in stages for out in stage.outs if out.is_in_repo and not out.use_cache]
    return sorted({*locks, *outs})


def _planned(repo: Repo, last: str | None = None) -> list[Stage]:
    # Stages see photos through links, so DVC does not know that those under `dvc add` come first.
    sources = [stage for stage in repo.index.stages if stage.is_data_source and not stage.is_import]
    wanted = repo.stage.collect(last or str(paths.PIPELINE))
    return list(dict.fromkeys([*sources, *plan_repro(get_active_graph(repo.index.graph), wanted)]))


def _run(name: str) -> None:
    last: deque[str] = deque(maxlen=LINES_OF_CAUSE)
    reading, writing = os.pipe()
    with (
        os.fdopen(reading, encoding="utf-8", errors="replace") as output,
        start_child(
            STAGE_PROCESS, name, reading, stdout=writing, stderr=writing, pass_fds=[reading]
        ) as child,
    ):
        os.close(writing)
        lines = filter(None, map(str.rstrip, output))
        try:
            for line in lines:
                last.append(line)
                log(line)
        except BaseException:  # cancelled: the stage saves its work, or deletes its RayJob
            child.terminate()
            for line in lines:
                log(line)
            raise
        finally:
            child.wait()  # before its lifeline is closed
    if child.returncode:
        kind = InputError if child.returncode == InputError.exit_status else SightcheckError
        raise kind("\n".join([f"The stage {name} ended with:", *last]))
