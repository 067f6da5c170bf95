"""Which folders `eval` and `score` may write in."""

from pathlib import Path

from sightcheck.core.errors import InputError
from sightcheck.core.output_folders import claim_folder, would_overwrite
from sightcheck.core.pages.samples import PAGE, THUMBNAILS
from sightcheck.core.runner_log import SAMPLES, SETUP
from sightcheck.core.scores_log import SCORES, read_scores
from sightcheck.core.traces import TRACES
from sightcheck.evaluation.benchmarks.result import FIGURES, PREDICTIONS

RESULTS = (SCORES, FIGURES, PAGE, THUMBNAILS)


def claim_for_run(out: Path) -> None:
    claim_folder(out, SAMPLES, (PREDICTIONS, SETUP, TRACES, *RESULTS))


def claim_for_scores(out: Path) -> None:
    """An earlier scoring may be replaced, and nothing else."""
    if (out / SAMPLES).exists():
        raise InputError(f"--out {out}: a run is there, which this would overwrite. Name a new folder.")
    if claim_folder(out, SCORES, RESULTS):
        try:
            read_scores(out)
        except InputError:
            raise would_overwrite(out / SCORES) from None
