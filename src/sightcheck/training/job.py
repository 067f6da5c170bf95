"""Where a training stage reads and writes."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sightcheck.core import paths
from sightcheck.core.tracking import OnStep
from sightcheck.training.workers.team import ALONE, Team


@dataclass(frozen=True)
class Job:
    out: Path  # the saved verifier
    log: Path  # gets curves.csv, validation.csv and rollouts.jsonl
    checkpoints: Path  # this stage's own folder, such as checkpoints/train
    cache: Path | None = None  # for vision features
    on_step: OnStep = lambda step, values: None
    team: Team = ALONE
    terminated: Callable[[], bool] = lambda: False  # on a worker: whether the stage's own process got SIGTERM

    @classmethod
    def of_stage(cls, stage: str, out: Path, on_step: OnStep) -> "Job":
        """With the workspace's usual places."""
        return cls(out, paths.LOGS[stage], paths.CHECKPOINTS / stage, paths.FEATURE_CACHE, on_step)
