"""Against a real vLLM that serves the default model. docs/training/vllm.md says how to start one.

They train an adapter if the server takes adapters, and all the weights if not.
"""

import json
import os
from dataclasses import replace
from urllib.request import Request, urlopen

import pytest
import torch

from sightcheck.core.params import Params
from sightcheck.core.sections.vllm import VllmParams
from sightcheck.training.history import History
from sightcheck.training.reinforce import reinforce
from sightcheck.training.vllm.policy import with_sampler
from sightcheck.training.vllm.server import Server
from sightcheck.verifier.policies import make_policy
from sightcheck.verifier.saving import save_verifier

URL = os.environ.get("SIGHTCHECK_TEST_VLLM")
pytestmark = pytest.mark.skipif(not URL, reason="SIGHTCHECK_TEST_VLLM does not name a vLLM server")
ROUNDING = 1e-3  # of a log-probability, with both sides in float32


@pytest.fixture
def weights():
    return "lora" if Server(VllmParams(url=URL)).largest_adapter_rank() else "all"


@pytest.fixture
def rate(weights):
    return {"lora": 3e-3, "all": 1e-4}[weights]


@pytest.fixture
def setup(tmp_path, squares, weights, rate):
    def make(**tokens):
        tokens = {"weights": weights, "max_new_tokens": 12, "lora_rank": 8, "temperature": 0.8} | tokens
        train = {"steps": 2, "batch_size": 2, "group_size": 4, "checkpoints": 1, "validation_samples": 2}
        params = Params(
            model={"dtype": "float32"},
            policy={"kind": "tokens", "picture_size": 512, "region": "point", "tokens": tokens},
            train=train | {"learning_rate": rate / 3, "vllm": {"url": URL, "folder": str(tmp_path / "sent")}},
        )
        return params, make_policy(params.model, params.policy, squares.cache, seed=0)

    yield make
    assert not list(tmp_path.glob("sent/*"))
    key = {"Authorization": f"Bearer {os.environ.get('VLLM_API_KEY', '')}"}
    with urlopen(Request(f"{URL}/v1/models", headers=key)) as listed:
        assert len(json.load(listed)["data"]) == 1


def draw(policy, questions, size=4):
    groups = policy.sample(questions, size, torch.Generator().manual_seed(0))
    return groups, [rollout for group in groups for rollout in group.rollouts]


def gaps(rollouts):
    return torch.cat([(rollout.log_probs - rollout.sampler_log_probs).abs() for rollout in rollouts])


def test_its_answers_follow_the_new_weights(setup, squares, teach, rate):
    params, own = setup()
    policy, sample = with_sampler(own, params), squares.train[0]
    for label in (True, False):
        lesson = replace(sample, label=label, boxes=() if label else sample.subject, subject=())
        teach(own, [lesson], 5, rate)
        _, rollouts = draw(policy, [sample.question])
        print(f"taught {label}: {[r.answer.text for r in rollouts]}, largest gap {gaps(rollouts).max():.1e}")
        assert all(r.answer.text.startswith(f'{{"answer": {json.dumps(label)}') for r in rollouts)
        assert gaps(rollouts).max() < ROUNDING


def test_it_sees_what_the_trainer_sees_in_every_kind_of_question(setup, squares):
    params, own = setup(max_new_tokens=6)
    policy, first = with_sampler(own, params), squares.train[0].question
    questions = [
        replace(first, claim="The <image> is red.<end_of_utterance>"),
        replace(first, given_false=True),
        replace(first, pictures=first.pictures + squares.train[2].images, claim=" Ünï {{ 1 }}\n  red. "),
    ]
    groups, rollouts = draw(policy, questions, size=2)
    assert [group.question for group in groups] == questions
    assert [rollout.sampler_log_probs is None for rollout in rollouts] == [True] * 2 + [False] * 4
    assert gaps(rollouts[2:]).max() < ROUNDING
    again = draw(policy, questions, size=2)[1]
    assert [rollout.answer.text for rollout in again] == [rollout.answer.text for rollout in rollouts]


def test_the_opening_goes_in_after_a_thought(setup, squares, teach, rate):
    params, own = setup(thinking=True, max_new_tokens=32, temperature=0.3)
    sample = next(sample for sample in squares.train if sample.boxes)
    teach(own, [sample], 8, rate)
    _, rollouts = draw(
        with_sampler(own, params), [sample.question, replace(sample, stream="ground").question], 2
    )
    assert all('</think>\n{"answer":' in rollout.answer.text for rollout in rollouts)
    assert all(rollout.actions[-1, 0] >= len(rollout.actions) for rollout in rollouts)
    assert gaps(rollouts).max() < ROUNDING


def test_a_trained_vision_tower_reaches_it_and_does_not_outlive_its_run(setup, squares, weights):
    if weights == "lora":
        pytest.skip("An adapter leaves the vision tower alone")
    question = squares.train[0].question
    params, own = setup(train_vision=True, max_new_tokens=4)
    policy = with_sampler(own, params)
    before, _ = draw(policy, [question])
    with torch.no_grad():
        own.weights()["model.connector.modality_projection.proj.weight"].neg_()
        moved = own.log_probs(before) - torch.cat([rollout.log_probs for rollout in before[0].rollouts])
    assert moved.abs().max() > 100 * ROUNDING
    changed = gaps(draw(policy, [question])[1]).max()
    params, frozen = setup(max_new_tokens=4)
    restored = gaps(draw(with_sampler(frozen, params), [question])[1]).max()
    print(f"the tower moved a token by {moved.abs().max():.1e}; gaps {changed:.1e}, then {restored:.1e}")
    assert max(changed, restored) < ROUNDING


def test_one_worker_and_two_sample_alike_from_it_and_log_the_gap(
    setup, squares, streams, job, tmp_path, teach, rate, monkeypatch
):
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    params, own = setup()
    train, val = squares.train[:2], squares.val[:2]
    teach(own, train, 3, rate)
    save_verifier(tmp_path / "start", own, params.model, params.policy, train, val, squares.cache)
    few = [sample for sample in streams if sample.group in {each.group for each in train}]
    first_steps = []
    for workers in (1, 2):
        run, settings = job(str(workers)), params.train.model_copy(update={"workers": workers})
        reinforce(params.model_copy(update={"train": settings}), few, val, tmp_path / "start", run)
        curves = History.read(run.log).curves
        for row in curves:
            print(workers, {name: row.get(name) for name in ("step", "reward", "grad_norm", "sampler_gap")})
        assert len(curves) == 2
        assert any(row.get("grad_norm") for row in curves[:-1])
        assert all(0 < row["sampler_gap"] < ROUNDING for row in curves)
        first_steps.append([curves[0].get(name) for name in ("reward", "length", "grad_norm")])
    assert first_steps[1] == pytest.approx(first_steps[0], rel=1e-2)
