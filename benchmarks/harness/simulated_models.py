"""Made-up answers of two verifiers on the same photos, whose true difference is known."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, ndtri

from sightcheck.core.sections.release import ReleaseParams
from sightcheck.evaluation.predictions import Prediction
from sightcheck.release.gate import compare

CLAIMS = 16  # on a photo, and every other one is false
KINDS = 8
PHOTO_SHARE = 0.3  # of the variance in how hard a claim is
MANY_PHOTOS = 20_000


@dataclass(frozen=True)
class World:
    accuracy: float  # the champion's
    box_skill: float  # the logit of its median IoU
    likeness: float  # the correlation between what the two models find hard


GENERATED = World(accuracy=0.986, box_skill=2.6, likeness=0.5)
PHOTOS = World(accuracy=0.73, box_skill=-1.4, likeness=0.5)


@dataclass(frozen=True)
class Challenger:
    """The champion, with these changes. Skill is in standard deviations of a claim's difficulty."""

    skill: float = 0
    blind_share: float = 0  # of the photos, on which all its boxes miss
    lost_kinds: int = 0  # of claim, for which it draws no box


def promoted_share(
    world: World, challenger: Challenger, photos: int, trials: int, params: ReleaseParams, seed: int = 0
) -> float:
    """Of trials, each on new photos, in which the gate's own rule passes the challenger."""
    chance, passed = np.random.default_rng(seed), 0
    for _ in range(trials):
        held, new = (_log(*scores) for scores in _scores(world, challenger, photos, chance))
        passed += compare(new, held, "the champion", params).passed
    return passed / trials


def true_gain(world: World, challenger: Challenger) -> float:
    scores = _scores(world, challenger, MANY_PHOTOS, np.random.default_rng(0))
    held, new = ((right.mean() + iou[:, ::2].mean()) / 2 for right, iou in scores)
    return float(new - held)


def with_gain(world: World, gain: float, blind_share: float = 0, lost_kinds: int = 0) -> Challenger:
    """The challenger whose skill gives it this true gain in score."""
    skill = brentq(
        lambda s: true_gain(world, Challenger(s, blind_share, lost_kinds)) - gain, -3, 5, xtol=1e-3
    )
    return Challenger(skill, blind_share, lost_kinds)


def _scores(
    world: World, challenger: Challenger, photos: int, chance: np.random.Generator
) -> list[tuple[np.ndarray, np.ndarray]]:
    """For the champion, then the challenger: whether each verdict is right, and each box's IoU."""

    def luck() -> np.ndarray:
        of_photo, of_claim = chance.normal(size=(2, photos, 1)), chance.normal(size=(2, photos, CLAIMS))
        return PHOTO_SHARE**0.5 * of_photo + (1 - PHOTO_SHARE) ** 0.5 * of_claim

    shared, scores = luck(), []
    for model in (Challenger(), challenger):
        verdict, box = world.likeness**0.5 * shared + (1 - world.likeness) ** 0.5 * luck() + model.skill
        right = verdict + ndtri(world.accuracy) > 0
        boxed = (chance.random((photos, 1)) >= model.blind_share) & (_kinds(photos) >= model.lost_kinds)
        scores.append((right, expit(world.box_skill + 1.3 * box) * right * boxed))
    return scores


def _kinds(photos: int) -> np.ndarray:
    """Half of a photo's claims are of one kind, as those about an edit are."""
    pairs = np.arange(CLAIMS) // 2
    return (np.arange(photos)[:, None] + np.where(pairs < CLAIMS // 4, 0, pairs)) % KINDS


def _log(right: np.ndarray, iou: np.ndarray) -> list[Prediction]:
    log = []
    for photo, row in enumerate(zip(right.tolist(), iou.tolist(), _kinds(len(right)).tolist(), strict=True)):
        for claim, (correct, found, kind) in enumerate(zip(*row, strict=True)):
            label = bool(claim % 2)
            about = f"{photo} {claim}", str(photo), str(kind), "simulated", "", label
            log.append(Prediction(*about, label == correct, (), None if label else found, None, False))
    return log
