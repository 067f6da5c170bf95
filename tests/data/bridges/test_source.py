from collections import Counter

import pytest

from sightcheck.core.sample_files import read_samples
from sightcheck.core.sections.data import BuildParams
from sightcheck.data.bridges.claims import Topic
from sightcheck.data.bridges.structure import Defect, Element
from sightcheck.data.bridges.views import View
from sightcheck.data.build import build_samples
from sightcheck.data.validation.shortcuts import blind_trial

RUST = Defect("rust", 4, 0)
BEAM = Element("beam", 2, (RUST, None), weathered=True)
MARKED, UNMARKED = View(0, BEAM, RUST, marked=True), View(0, BEAM, RUST, close=True)
SOUND, OVERVIEW, TRUCK = View(0, BEAM, marked=True), View(0), View(0, surroundings="truck")


@pytest.mark.parametrize(
    ("topic", "view", "faults"),
    [
        (Topic("beam", 2, "rust"), MARKED, set()),
        (Topic("beam", 3, "rust"), MARKED, {"number"}),
        (Topic("beam", 3, "rust"), UNMARKED, set()),
        (Topic("pier", 2, "cracks"), MARKED, {"kind", "damage"}),
        (Topic("beam", 2, "rust"), SOUND, {"damage"}),
        (Topic("beam"), OVERVIEW, set()),
        (Topic("beam", 2), OVERVIEW, {"kind"}),
        (Topic("beam"), TRUCK, {"kind"}),
        (Topic(), OVERVIEW, set()),
        (Topic(), TRUCK, {"scene"}),
    ],
)
def test_a_claim_is_false_only_in_what_the_photo_shows(topic, view, faults):
    assert topic.faults(view) == faults


def test_every_claim_is_true_as_often_as_false_and_only_false_ones_have_boxes(tmp_path):
    build_samples(BuildParams(sources=("generated-inspections",), scenes=18), tmp_path / "out", seed=0)
    samples = read_samples(tmp_path / "out" / "train.parquet")
    true, false = (Counter(one.claim for one in samples if one.label == label) for label in (True, False))
    assert true == false
    assert {one.label for one in samples if one.boxes} == {False}
    assert {"mark", "defect", "mark-defect"} <= {one.kind for one in samples if one.boxes}
    trial = blind_trial(dict(enumerate(samples)))
    assert trial.accuracy <= trial.limit
