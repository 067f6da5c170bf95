"""Score a challenger and its rivals on test samples that are new to both."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from sightcheck.core import paths
from sightcheck.core.errors import InputError
from sightcheck.core.model_names import Version, download
from sightcheck.core.params import Params
from sightcheck.core.progress import say
from sightcheck.core.sample_files import read_samples
from sightcheck.core.samples import Sample
from sightcheck.core.workers import start_workers
from sightcheck.evaluation.asking import BaseModelPredictor, VerifierPredictor, ask
from sightcheck.evaluation.blind import blind_predictions
from sightcheck.release.decision import BY_FORCE, Decision
from sightcheck.release.gate import BASE, BLIND, Comparison, compare
from sightcheck.training.order import balanced_subset
from sightcheck.verifier.exposure import Exposure, unseen
from sightcheck.verifier.saving import read_description
from sightcheck.verifier.verifier import Verifier


def tried_out(uri: str, folder: Path, cache: Path | None = None) -> Verifier:
    try:
        verifier = Verifier.load(folder, cache)
        verifier.try_out()
    except InputError as error:
        raise InputError(f"{uri} cannot be the champion. {error}") from None
    return verifier


@dataclass
class _Challenger(VerifierPredictor):
    """Tried out where it is scored, so that it is loaded once."""

    uri: str

    @cached_property
    def _verifier(self) -> Verifier:
        return tried_out(self.uri, self.folder, self.cache)


def judge(
    challenger: Version, champion: Version | None, params: Params, samples: Path, cache: Path | None
) -> Decision:
    settings = params.release
    about: dict[str, Any] = {"version": challenger.number, "against": champion and champion.number}
    folders = {version.number: download(version) for version in (challenger, champion) if version}
    exposures = []
    for number, folder in folders.items():
        if (exposure := Exposure.read(folder)) is None:
            reason = f"What version {number} was trained on is not known, so no test is sure to be fair."
            return Decision(**about, promoted=False, reason=f"{reason} {BY_FORCE}")
        exposures.append(exposure)
    if len(kinds := {read_description(folder).policy.region for folder in folders.values()}) > 1:
        reason = f"The models' policy.region is {min(kinds)} and {max(kinds)}, whose scores do not compare."
        return Decision(**about, promoted=False, reason=f"{reason} {BY_FORCE}")

    test = read_samples(samples / paths.TEST.name)
    fresh = unseen(test, exposures)
    asked = balanced_subset(fresh, params.evaluate.max_samples)
    groups = len({sample.group for sample in asked})
    about |= {
        "samples": len(asked),
        "groups": groups,
        "left_out": len(test) - len(fresh),
        "settings": settings,
    }
    if groups < settings.min_groups:
        reason = (
            f"Too few test photos to decide on: {groups}, and release.min_groups is {settings.min_groups}. "
            f"Of the {len(test):,} test samples, {about['left_out']:,} were seen in training or validation. "
            f"Add photos{', or raise evaluate.max_samples' if len(asked) < len(fresh) else ''}."
        )
        return Decision(**about, promoted=False, reason=reason)
    comparisons = _score(challenger, folders, asked, params, samples, cache)
    failed = [one for one in comparisons if not one.passed]
    reason = " ".join(one.reason for one in failed or comparisons)
    return Decision(**about, promoted=not failed, reason=reason, comparisons=comparisons)


def _score(
    challenger: Version,
    folders: dict[int, Path],
    asked: Sequence[Sample],
    params: Params,
    samples: Path,
    cache: Path | None,
) -> list[Comparison]:
    """`folders` has the challenger first, then the champion if there is one."""
    # The baselines are those of the challenger, whatever params.yaml has come to say.
    own = read_description(folders[challenger.number])
    params = params.model_copy(update={"model": own.model, "policy": own.policy})
    needed = {*folders.values(), *(picture.parent for sample in asked for picture in sample.images)}
    logs = {}
    with start_workers(params.evaluate.workers, needed, params.model.device) as workers:
        for number, folder in folders.items():
            say(f"Scoring version {number} on {len(asked):,} test samples")
            new = number == challenger.number
            predictor = (
                _Challenger(folder, cache, challenger.uri) if new else VerifierPredictor(folder, cache)
            )
            logs[f"version {number}"] = ask(predictor, asked, workers)
        if len(folders) == 1:
            say("Scoring the baselines")
            logs[BASE] = ask(BaseModelPredictor(params, cache), asked, workers)
            logs[BLIND] = blind_predictions(
                read_samples(samples / paths.TRAIN.name), asked, own.policy.region
            )
    (_, answers), *rivals = logs.items()
    return [compare(answers, log, rival, params.release, not own.policy.textual) for rival, log in rivals]
