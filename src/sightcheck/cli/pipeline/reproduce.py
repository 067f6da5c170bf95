"""`dvc repro`, with the settings and the links seen to first."""

import os
import re
import shutil
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any
from unittest.mock import patch

from sightcheck.cli.exits import INTERRUPTED
from sightcheck.cli.pipeline.links import (
    link_library,
    link_sources,
    links_are_whole,
    locate_benchmark,
    locate_sources,
    mend_benchmark_links,
    require_usable_path,
)
from sightcheck.cli.pipeline.locks import alone
from sightcheck.cli.pipeline.relay import relaying_sigterm
from sightcheck.cli.pipeline.remote import check_remote_stages
from sightcheck.cli.workspace import require_pipeline
from sightcheck.core import paths
from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.files import atomic_file
from sightcheck.core.overrides import override, save_overrides
from sightcheck.core.params import Params, read_yaml
from sightcheck.core.samples import GENERATED
from sightcheck.core.sections.benchmarks import BENCHMARKS

BENCHMARK_GROUP = "benchmark"  # DVC names its members as in benchmark@refcoco
NEED_TRAINING = {"train", "evaluate", "report", BENCHMARK_GROUP, *BENCHMARKS}


def reproduce(stages: Sequence[str], assignments: Sequence[str]) -> list[str]:
    """The names of the stages that ran."""
    require_pipeline()
    known = list(read_yaml(paths.PIPELINE).get("stages", ()))
    stages = [stage.removeprefix(f"{BENCHMARK_GROUP}@") for stage in stages]
    for stage in stages:
        if stage not in (*known, *BENCHMARKS):
            raise InputError(f"{paths.PIPELINE} has no stage {stage}. Its stages are {', '.join(known)}.")
    with alone():
        prepare(stages, assignments)
        with redirect_stdout(sys.stderr), relaying_sigterm():
            return dvc_repro([f"{BENCHMARK_GROUP}@{name}" if name in BENCHMARKS else name for name in stages])


def prepare(stages: Sequence[str], assignments: Sequence[str]) -> None:
    """Check and save the settings, and make the links. No stages means all of them."""
    require_usable_path(Path())
    params = override(paths.PARAMS, tree := read_yaml(paths.PARAMS), assignments)
    if not stages or set(stages) & NEED_TRAINING:
        params.train.vllm.require_url()  # now, and not after hours of building data
        check_remote_stages(params)
    else:
        check_remote_stages(params, among=stages)
    if not stages or set(stages) & {*NEED_TRAINING, "warmup"}:
        _require_gpu(params)
    sources = params.build.sources
    locate_sources(sources, Path())
    for name in BENCHMARKS:
        if name in params.benchmarks.run:
            locate_benchmark(getattr(params.benchmarks, name).data)
            if not (script := Path("stages", f"{name}.py")).is_file():
                raise InputError(f"{script} is not there. `sightcheck init . --add-missing` adds it.")
            if name not in tree.get("benchmarks", {}):  # DVC needs the section
                assignments = [*assignments, f"benchmarks.{name}.data={GENERATED}"]
        elif name in stages:
            raise InputError(f"{name} is not a stage here. Add --set 'benchmarks.run=[{name}]'.")
    save_overrides(paths.PARAMS, assignments)
    link_library()
    if not links_are_whole():
        link_sources(sources)
    mend_benchmark_links()


def _require_gpu(params: Params) -> None:
    """Only before the first training: with its results here, a machine without a GPU has nothing to run."""
    elsewhere = params.kubernetes.rayjob.enabled or os.environ.get("RAY_ADDRESS")
    if params.model.device == "cuda" and not elsewhere and not paths.WARMUP_MODEL.exists():
        from sightcheck.models.backbone import choose_device

        choose_device(params.model)


@contextmanager
def _modify_atomically(path: str, fs: Any = None) -> Iterator[Any]:
    """DVC rewrites dvc.lock in place, so a full disk or a kill would cost the record of every stage."""
    from dvc.utils.serialize import modify_yaml

    with atomic_file(Path(path)) as draft:
        if Path(path).exists():
            shutil.copy(path, draft)
        with modify_yaml(draft, fs) as content:
            yield content


def dvc_repro(stages: Sequence[str], scratch: bool = False, single: bool = False) -> list[str]:
    """A `single` stage runs alone. So does a `scratch` one, whatever its lock says and unknown to git."""
    from dvc.exceptions import DvcException  # DVC's logger takes hold of standard output on import
    from dvc.repo import Repo

    try:
        with Repo() as repo, patch("dvc.dvcfile.modify_yaml", _modify_atomically):
            if by_itself := scratch or single:
                repo.scm_context.quiet, repo.scm_context.autostage = True, False
            ran = repo.reproduce(stages, single_item=by_itself, force=scratch)
            return [stage.addressing for stage in ran]
    except DvcException as error:
        exited = re.search(r"exited with (-?\d+)$", str(error.__cause__))
        status = int(exited[1]) if exited else None
        if status in (INTERRUPTED, -signal.SIGINT):
            raise KeyboardInterrupt from None
        if status == InputError.exit_status:
            raise InputError(f"{error}. The cause is above.") from None
        # Whether the status is the stage's own or its shell's depends on the shell.
        if status in (-signal.SIGKILL, 128 + signal.SIGKILL):
            raise SightcheckError(f"{error}. The stage was killed; memory may have run out.") from None
        if status and status > 0 and str(paths.LAUNCHER) in str(error.__cause__):
            raise SightcheckError(f"{error}. The cause is above.") from None
        raise SightcheckError(f"{error}: {error.__cause__}" if error.__cause__ else str(error)) from None
