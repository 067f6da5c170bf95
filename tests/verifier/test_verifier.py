import json
import random
import shutil
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from PIL import Image

from sightcheck import InputError, Verifier
from sightcheck.core import pictures
from sightcheck.core.regions import Box, iou
from sightcheck.core.samples import Question
from sightcheck.models.backbone import load_backbone
from sightcheck.verifier.base import BaseJudge
from sightcheck.verifier.policies import make_policy
from sightcheck.verifier.saving import read_description, save_verifier


@pytest.fixture(scope="module")
def trained(squares, tmp_path_factory):
    params, folder = squares.params, tmp_path_factory.mktemp("trained") / "verifier"
    policy = make_policy(params.model, params.policy, squares.cache, seed=0)
    policy.start(squares.train)
    optimiser = torch.optim.Adam(policy.network.parameters(), lr=2e-3)
    chance = random.Random(0)
    for _ in range(360):
        optimiser.zero_grad()
        policy.supervised_loss(chance.sample(squares.train, 16)).backward()
        optimiser.step()
    save_verifier(folder, policy, params.model, params.policy, squares.train, squares.val, squares.cache)
    return SimpleNamespace(policy=policy, folder=folder, verifier=Verifier.load(folder, squares.cache))


@pytest.fixture
def copied(trained, tmp_path):
    return shutil.copytree(trained.folder, tmp_path / "verifier")


def edit_description(folder, **fields):
    path = folder / "verifier.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def test_the_saved_model_answers_as_the_trained_one_did(trained, squares):
    questions = [sample.question for sample in squares.val]

    saved = [(verdict.ok, verdict.regions) for verdict in trained.verifier.judge(questions)]
    assert saved == [(answer.ok, answer.regions) for answer in trained.policy.answer(questions)]
    assert [ok for ok, _ in saved] == [sample.label for sample in squares.val]


def test_boxes_are_in_pixels_of_the_upright_picture(trained, squares, tmp_path):
    sample = squares.train[1]
    upright = Image.open(sample.images[0]).resize((192, 128), Image.Resampling.NEAREST)
    exif = Image.Exif()
    exif[0x0112] = 6
    upright.rotate(90, expand=True).save(tmp_path / "turned.png", exif=exif)

    true, false = trained.verifier.check_all(
        str(tmp_path / "turned.png"), ["The square is red.", sample.claim]
    )
    assert true.as_json() == {"ok": True, "confidence": round(true.confidence, 4), "boxes": []}
    [[x0, y0, x1, y1]] = false.boxes
    assert iou(Box(x0 / 192, y0 / 128, x1 / 192, y1 / 128), sample.boxes[0]) > 0.6
    assert trained.verifier.check(upright, sample.claim).boxes == false.boxes


def test_an_image_is_hashed_once_for_all_its_claims(trained, squares, monkeypatch):
    hashed, digest = [], pictures._digest
    monkeypatch.setattr(pictures, "_digest", lambda content: hashed.append(1) or digest(content))
    [path], claims = squares.val[0].images, ["The square is red.", "The square is blue."] * 5

    verdicts = trained.verifier.check_all(Image.open(path), claims)
    assert len(hashed) == 1
    assert [verdict.ok for verdict in verdicts] == [True, False] * 5


def test_a_head_answers_without_the_libraries_that_are_slow_to_import(trained, squares):
    program = """
import sys, sightcheck
assert sightcheck.Verifier.load(sys.argv[1]).check(sys.argv[2], "The square is red.").ok
print(*sys.modules.keys() & {"transformers", "scipy", "sklearn", "pandas", "mlflow", "torch._dynamo"})
"""
    command = [sys.executable, "-c", program, trained.folder, squares.val[0].images[0]]
    assert subprocess.check_output(command, text=True).split() == []


def test_whoever_can_read_the_description_can_read_the_weights(trained):
    assert len({file.stat().st_mode for file in trained.folder.iterdir()}) == 1


def test_an_unfamiliar_picture_gets_the_base_verdict_and_a_notice(trained, squares):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (80, 80, 3), np.uint8))
    question = Question((noise,), "The square is red.")

    verdict = trained.verifier.check(noise, question.claim)
    [base] = BaseJudge(load_backbone(squares.params.model), squares.cache).answer([question])
    assert (verdict.ok, verdict.boxes) == (base.ok, [])
    assert "base model" in verdict.as_json()["notice"]


def test_a_thing_that_it_was_never_taught_gets_the_base_verdict_and_a_notice(trained, squares):
    known, unknown = trained.verifier.check_all(
        squares.val[0].images, ["The square is red", "The dog is red"]
    )

    assert (known.ok, known.notice) == (True, None)
    assert 'never spoke of "dog" (their commonest names: square), so this is the base' in unknown.notice


def test_a_denial_gets_the_opposite_verdict_and_boxes_its_subject(trained, squares):
    red = squares.val[0]

    false, true = trained.verifier.check_all(red.images, ["The square is not red.", "The square isn't blue."])
    assert (true.ok, true.boxes, true.notice) == (True, [], None)
    assert (false.ok, false.notice) == (False, None)
    assert iou(false.regions[0], red.subject[0]) > 0.5


def test_a_weak_head_is_blended_with_the_base_model(squares, tmp_path):
    params, val = squares.params, squares.val[:2]
    policy = make_policy(params.model, params.policy, squares.cache, seed=0)
    policy.start(squares.train)
    val = [*val, *(replace(sample, claim=f"It is so: {sample.claim}") for sample in val)]
    save_verifier(tmp_path / "weak", policy, params.model, params.policy, squares.train, val, squares.cache)

    assert read_description(tmp_path / "weak").calibration.base_scale > 0
    verdicts = Verifier.load(tmp_path / "weak", squares.cache).judge([sample.question for sample in val])
    assert [verdict.ok for verdict in verdicts] == [sample.label for sample in val]


def test_a_true_that_the_blend_overrules_gets_a_region(copied, squares):
    edit_description(copied, calibration={"scale": 0.001, "base_scale": 0.001, "base_shift": -5})
    sample = squares.val[0]

    verdict = Verifier.load(copied, squares.cache).check(sample.images, sample.claim)
    assert (sample.label, verdict.ok, len(verdict.boxes)) == (True, False, 1)


@pytest.mark.parametrize(
    ("images", "claim", "message"),
    [
        ("absent.jpg", "It is red.", "absent.jpg"),
        ([], "It is red.", "1 to 16 pictures"),
        (b"bytes", "It is red.", "a path or a PIL image"),
        (Image.new("RGB", (0, 5)), "It is red.", "not 0 x 5"),
        ("a.jpg", "  ", "Claim 1"),
        ("a.jpg", "red " * 2000, "the limit is 4,000"),
    ],
)
def test_bad_input_is_named(trained, images, claim, message):
    with pytest.raises(InputError, match=message):
        trained.verifier.check(images, claim)


@pytest.mark.parametrize("name", ["verifier.json", "weights.safetensors", "pictures.safetensors"])
def test_a_damaged_file_is_named(copied, name):
    (copied / name).write_bytes((copied / name).read_bytes()[:40])

    with pytest.raises(InputError, match=name):
        Verifier.load(copied)


def test_a_newer_format_is_refused(copied):
    edit_description(copied, format_version=2)

    with pytest.raises(InputError, match="newer sightcheck"):
        Verifier.load(copied)
