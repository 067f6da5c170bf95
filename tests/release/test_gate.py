from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest

from sightcheck.core.sections.release import ReleaseParams
from sightcheck.evaluation.predictions import Prediction
from sightcheck.release.gate import BLIND, compare

PARAMS = ReleaseParams()


@pytest.fixture
def simulated(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return import_module("harness.simulated_models")


def log(iou, photos=range(40), kind="count", source="cells", says_true=True):
    """A true and a false claim on each photo."""
    return [
        Prediction("", str(photo), kind, source, "", label, label and says_true, (), found, None, False)
        for photo in photos
        for label, found in ((True, None), (False, iou + photo % 3 * iou / 10))
    ]


@pytest.mark.parametrize(("world", "photos", "trials"), [("PHOTOS", 10, 300), ("GENERATED", 55, 120)])
def test_an_equal_challenger_is_promoted_at_most_5_times_in_100(simulated, world, photos, trials):
    world = getattr(simulated, world)
    assert simulated.promoted_share(world, simulated.Challenger(), photos, trials, PARAMS) <= 0.05
    assert simulated.promoted_share(world, simulated.Challenger(skill=1.5), photos, 10, PARAMS) >= 0.8


def test_a_sure_gain_must_also_be_above_the_minimum():
    assert compare(log(0.6), log(0.5), "it", PARAMS).passed
    assert "above 0.06" in compare(log(0.6), log(0.5), "it", ReleaseParams(min_gain=0.06)).reason


@pytest.mark.parametrize("photos", [10, 25])
def test_a_few_photos_do_not_vouch_for_a_challenger_that_now_and_then_fails_outright(simulated, photos):
    erratic = simulated.with_gain(simulated.GENERATED, 0, blind_share=0.1)
    assert simulated.promoted_share(simulated.GENERATED, erratic, photos, 100, PARAMS) <= 0.05


@pytest.mark.parametrize("part", ["kind", "source"])
def test_a_gain_overall_does_not_excuse_a_slice_that_lost_its_boxes(part):
    def judged(photos, iou):
        rare = {"photos": range(100, 100 + photos), part: "rare"}
        return compare(log(0.8) + log(iou, **rare), log(0.4) + log(0.5, **rare), "it", PARAMS)

    assert f"iou on {part} rare" in judged(6, 0).reason
    assert not judged(6, 0).passed
    assert judged(6, 0.47).passed  # within the margin
    lone = judged(1, 0)
    assert (lone.passed, [fall.sure for fall in lone.falls]) == (True, [False])


def test_good_boxes_do_not_make_up_for_calling_every_claim_false():
    naysayer = log(0.8, says_true=False)
    assert "accuracy on all claims" in compare(naysayer, log(0.1), "it", PARAMS).reason
    assert not compare(naysayer, log(0.1, says_true=False), BLIND, PARAMS).passed


def test_a_verifier_that_answers_in_text_is_judged_on_accuracy():
    guesses = [replace(one, ok=True) if int(one.group) % 2 else one for one in log(0.8)]
    assert compare(log(0), guesses, "it", PARAMS, regions=False).passed
    assert not compare(log(0), guesses, "it", PARAMS).passed
