"""How the champion does on today's test photos."""

from sightcheck.cli.flows.run import note
from sightcheck.core import paths
from sightcheck.core.errors import InputError
from sightcheck.core.model_names import Version, download
from sightcheck.core.params import Params
from sightcheck.core.sample_files import read_samples
from sightcheck.core.statistics import format_interval, format_number
from sightcheck.core.workers import start_workers
from sightcheck.training.order import balanced_subset


def score(version: Version) -> None:
    from sightcheck.evaluation.asking import VerifierPredictor, ask  # these import torch
    from sightcheck.evaluation.scores import figures
    from sightcheck.verifier.exposure import Exposure, unseen

    params, folder, test = Params.load(), download(version), read_samples(paths.TEST)
    exposure = Exposure.read(folder)
    asked = balanced_subset(unseen(test, [exposure]) if exposure else test, params.evaluate.max_samples)
    if not asked:
        raise InputError(f"{paths.TEST}: version {version.number} has seen all of these samples. Add photos.")
    with start_workers(params.evaluate.workers, {folder, paths.SAMPLES}, params.model.device) as workers:
        scores = figures(ask(VerifierPredictor(folder, paths.FEATURE_CACHE), asked, workers))
    fairness = "that it has not seen" if exposure else "that it may have been trained on"
    note(f"Version {version.number}, on {len(asked):,} test samples {fairness}, with 95% intervals:")
    for name, figure in scores.items():
        note(f"{name} {format_number(figure['value'])} ({format_interval(figure)})")
