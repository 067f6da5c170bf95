"""Send a stage to Kubernetes, with what dvc.yaml says that it reads and writes."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from sightcheck.core import paths
from sightcheck.core.errors import InputError
from sightcheck.core.params import Params, read_yaml
from sightcheck.core.tracking import LiveCurves
from sightcheck.release.rayjob.order import STAGES, Order


def remote_stages(params: Params) -> Sequence[str]:
    """RAY_ADDRESS names a Ray cluster that is already there, so no job has to make one."""
    return STAGES if params.kubernetes.rayjob.enabled and not os.environ.get("RAY_ADDRESS") else ()


def check_remote_stages(params: Params, among: Sequence[str] = STAGES) -> None:
    for stage in remote_stages(params):
        if stage in among:
            from sightcheck.release.rayjob.checks import require_cluster

            require_cluster(params, stage)


def run_remotely(script: Path, params: Params) -> None:
    from sightcheck.release.rayjob.submit import run_as_rayjob

    if script.stem == "train":
        params.train.vllm.require_url()
    run_as_rayjob(order_for(script, params), LiveCurves(script.stem))


def order_for(script: Path, params: Params) -> Order:
    stage = read_yaml(paths.PIPELINE)["stages"].get(script.stem, {})
    deps = _paths(stage.get("deps", ()))
    outputs = _paths([*stage.get("outs", ()), *stage.get("metrics", ())])
    for path in (script, *deps, *outputs):
        if path.is_absolute() or ".." in path.parts:
            raise InputError(f"{paths.PIPELINE}: {path} is outside the workspace, so no RayJob can have it.")
    code = [dep for dep in deps if dep.is_relative_to(paths.CODE_LINK)]
    named = {name.partition(".")[0] for name in stage.get("params", ()) if isinstance(name, str)}
    return Order.of(
        script,
        params,
        sections=[section for section in Params.model_fields if section in named],
        code=[dep.relative_to(paths.CODE_LINK).as_posix() for dep in code],
        inputs=[dep for dep in deps if dep not in code],
        outputs=outputs,
    )


def _paths(entries: Iterable[Any]) -> list[Path]:
    """An entry is a path, or a path with its options."""
    return [Path(name) for entry in entries for name in ([entry] if isinstance(entry, str) else entry)]
