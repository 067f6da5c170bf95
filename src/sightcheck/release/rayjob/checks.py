"""Whether stages can run as RayJobs, asked before hours go into building data."""

import os
from pathlib import Path
from uuid import uuid4

from sightcheck.core.errors import InputError
from sightcheck.core.params import Params
from sightcheck.release.kube import connect
from sightcheck.release.rayjob.jobs import RayJobs
from sightcheck.release.rayjob.manifest import manifest, workers_of_pods
from sightcheck.release.rayjob.order import PREFIX
from sightcheck.release.rayjob.store import open_store


def require_cluster(params: Params, stage: str) -> None:
    _require_shared_files(params, stage)
    jobs, trial = RayJobs(connect(params.kubernetes.namespace)), uuid4().hex
    wanted = manifest(params, stage, PREFIX + trial, trial)
    jobs.sharing_a_store(wanted)
    jobs.create(wanted, dryRun="All")
    probe = open_store(params.kubernetes.rayjob.store) / f".{PREFIX}{trial}"
    probe.write("")
    probe.remove()


def _require_shared_files(params: Params, stage: str) -> None:
    settings = params.kubernetes.rayjob
    if not settings.volume and len(workers_of_pods(params, stage)) > 1:
        raise InputError(
            f"{stage}.workers is above kubernetes.rayjob.workers_per_pod, and several pods must share a "
            "disk. Name a ReadWriteMany claim in kubernetes.rayjob.volume, or use fewer workers."
        )
    folders = {}
    if settings.store.startswith("/"):
        folders["kubernetes.rayjob.store"] = settings.store
    if stage == "train" and params.train.vllm.url:
        folders["train.vllm.folder"] = str(Path(settings.mount, params.train.vllm.folder))
    if Path(params.model.name).is_dir():
        folders["model.name"] = params.model.name
    for name, folder in folders.items():
        if not settings.on_volume(os.path.normpath(folder)):
            raise InputError(
                f"{name} is {folder}, which pods do not share. It must lie on kubernetes.rayjob.volume, "
                f"under {settings.mount}."
            )
    if settings.store.startswith("/") and not Path(settings.mount).is_dir():
        raise InputError(
            f"{settings.mount}: the volume {settings.volume} is not mounted here. Mount it at that path, "
            "or set kubernetes.rayjob.store to s3://BUCKET/FOLDER."
        )
