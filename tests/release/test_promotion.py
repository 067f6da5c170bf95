import shutil
from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file, save_file

from sightcheck.core.errors import InputError
from sightcheck.core.sample_files import write_samples
from sightcheck.core.sections.release import ReleaseParams
from sightcheck.release import promotion, trial
from sightcheck.release.history import append, read_history
from sightcheck.release.registry import champion, register, versions
from sightcheck.release.rollback import rollback
from sightcheck.verifier import base


@pytest.fixture
def promote(tiny_verifiers, registry, squares):
    def call(name, force=False, samples=tiny_verifiers.samples, **settings):
        params = squares.params.model_copy(update={"release": ReleaseParams(**settings)})
        number = register(getattr(tiny_verifiers, name) if isinstance(name, str) else name).number
        return promotion.promote(params, number, force, samples, squares.cache)

    return call


def test_a_first_model_must_beat_the_base_model_and_the_blind_guess(promote, monkeypatch):
    monkeypatch.setattr(base, "PICTURE_SIZE", 64)  # at its own size it takes seconds a picture
    assert not promote("poor").promoted
    assert champion() is None

    decision = promote("better")
    assert [(one.rival, one.passed) for one in decision.comparisons] == [
        ("the base model", True),
        ("the blind guess", True),
    ]
    assert champion().number == decision.version


def test_only_a_better_model_wins_and_each_answer_stands(promote, tmp_path):
    assert promote("good", force=True).forced
    refused, won = promote("poor"), promote("better")
    assert (refused.promoted, won.promoted, won.moved, won.against) == (False, True, True, 1)
    assert [one.tags["gate"] for one in versions("verifier")] == ["forced", "refused", "passed"]
    assert versions("verifier")[1].tags["gate.reason"] == refused.reason

    # With no samples there, any scoring would fail.
    assert promote("better", samples=tmp_path) == won.model_copy(update={"moved": False})
    assert rollback().number == 1
    assert promote("poor", samples=tmp_path, min_gain=0) == refused
    assert "rolled back" in promote("better").reason
    assert champion().number == 1
    assert promote("better", force=True).moved
    actions = [move.action for move in read_history("verifier").moves]
    assert actions == ["forced", "promoted", "rolled back", "forced"]


def test_the_loser_of_a_race_is_judged_against_the_winner(promote, tiny_verifiers, monkeypatch):
    promote("poor", force=True)
    rival, judge, met = register(tiny_verifiers.better).number, trial.judge, []

    def overtaken(*arguments):
        met.append(judge(*arguments))
        if len(met) == 1:
            append(read_history("verifier"), "forced", rival, "")
        return met[-1]

    monkeypatch.setattr(trial, "judge", overtaken)
    assert not promote("good").promoted
    assert [(one.against, one.promoted) for one in met] == [(1, True), (rival, False)]
    assert champion().number == rival


def test_samples_that_either_model_saw_are_left_out(promote, squares, tmp_path):
    promote("good", force=True)
    regrouped = [replace(sample, group=f"new {sample.group}") for sample in squares.train[:4]]
    chosen_on = squares.train[-4:]
    write_samples(tmp_path / "test.parquet", [*regrouped, *chosen_on, *squares.val[:18]])
    few = promote("better", samples=tmp_path)
    assert (few.promoted, few.groups, few.left_out) == (False, 9, 8)
    assert "Too few test photos" in few.reason
    assert promote("better").promoted  # nothing was scored, so that refusal does not stand


@pytest.mark.parametrize("force", [False, True])
def test_a_model_that_cannot_answer_is_not_promoted_even_by_force(promote, tiny_verifiers, tmp_path, force):
    folder = shutil.copytree(tiny_verifiers.good, tmp_path / "damaged")
    weights = load_file(tiny_verifiers.good / "weights.safetensors")
    save_file({name: one * torch.nan for name, one in weights.items()}, folder / "weights.safetensors")
    with pytest.raises(InputError, match="models:/verifier/1 cannot be the champion"):
        promote(folder, force)
    assert champion() is None
