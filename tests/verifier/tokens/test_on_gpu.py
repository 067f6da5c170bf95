"""What only a GPU shows. test_against_transformers.py holds its numbers to transformers'."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from sightcheck.core.params import Params
from sightcheck.core.samples import Question
from sightcheck.data.streams import duplicate_false
from sightcheck.models.backbone import load_backbone, release_backbones
from sightcheck.training.history import History
from sightcheck.training.job import Job
from sightcheck.training.reinforce import reinforce
from sightcheck.training.warmup import warm_up
from sightcheck.verifier import saving
from sightcheck.verifier.tokens import group_cache, sampling
from sightcheck.verifier.verifier import Verifier

GPU = "cuda"
TOKENS = {"max_new_tokens": 24, "lora_rank": 4, "micro_batch_tokens": 300}
POLICIES = {
    "head": {"kind": "head", "max_regions": 1, "head": {"width": 16, "vision_layers": [1]}},
    "lora": {"kind": "tokens", "tokens": TOKENS},
    "all": {
        "kind": "tokens",
        "tokens": TOKENS | {"weights": "all", "train_vision": True, "gradient_checkpointing": True},
    },
}


class Interrupted(Exception):
    pass


def draw(policy, pictures):
    """Groups, and their tokens' log-probabilities."""
    questions = [Question((picture,), "The square is red.") for picture in pictures]
    groups = policy.sample(questions, 4, torch.Generator().manual_seed(0))
    return groups, torch.cat([rollout.log_probs for group in groups for rollout in group.rollouts])


@pytest.mark.parametrize("device", ["cpu", pytest.param(GPU, marks=pytest.mark.gpu)])
def test_fixed_shapes_change_no_number_as_lanes_end_and_windows_grow(
    device, tiny_policy, pictures, monkeypatch
):
    monkeypatch.setattr(group_cache, "FIRST_WINDOW", 16)
    if device == "cpu":
        monkeypatch.setattr(sampling, "GroupCache", group_cache.GraphedGroupCache)
        monkeypatch.setattr(group_cache, "Replay", lambda: lambda run, *inputs: run(*inputs))
    policy = tiny_policy("qwen3", device=device, max_new_tokens=60, micro_batch_tokens=1)
    groups, _ = draw(policy, pictures)
    policy.chat.end_token = int(groups[0].rollouts[0].actions[5, 1])  # so that some rollouts end early
    groups, sampled = draw(policy, pictures)
    lengths = [len(rollout.actions) for group in groups for rollout in group.rollouts]
    assert min(lengths) <= 6 and max(lengths) == 60
    torch.testing.assert_close(sampled, policy.log_probs(groups).cpu(), atol=2e-4, rtol=0)


@pytest.mark.gpu
@pytest.mark.parametrize("family", ["smolvlm", "qwen3", "qwen25"])
def test_bfloat16_stays_near_float32(family, tiny_policy, pictures):
    narrow, exact = tiny_policy(family, "bfloat16", device=GPU), tiny_policy(family)
    groups, sampled = draw(narrow, pictures)
    scored, expected = narrow.log_probs(groups).cpu(), exact.log_probs(groups)
    assert (sampled - expected).abs().mean() < 0.05 and (scored - expected).abs().mean() < 0.05
    (scored.sum() + expected.sum()).backward()
    found, wanted = (
        torch.cat([weight.grad.flatten().cpu() for weight in policy.weights().values()])
        for policy in (narrow, exact)
    )
    assert (found - wanted).norm() < 0.1 * wanted.norm()


@pytest.mark.gpu
def test_sampling_again_and_again_takes_no_more_memory(tiny_policy, pictures):
    policy, reserved = tiny_policy("qwen3", device=GPU), []
    for _ in range(12):
        draw(policy, pictures)
        reserved.append(torch.cuda.memory_reserved())
    assert reserved[-1] <= reserved[3]


@pytest.mark.gpu
def test_threads_sample_side_by_side(tiny_policy, pictures):
    policies = [tiny_policy("qwen3", device=GPU) for _ in range(2)]
    _, alone = draw(policies[0], pictures)
    with ThreadPoolExecutor(2) as pool:
        for results in pool.map(lambda policy: [draw(policy, pictures)[1] for _ in range(5)], policies):
            torch.testing.assert_close(results, [alone] * 5)


@pytest.mark.gpu
def test_features_on_disk_give_the_same_rollouts(tiny_policy, pictures, tmp_path, monkeypatch):
    first, second = (tiny_policy("qwen3", "bfloat16", cache=tmp_path, device=GPU) for _ in range(2))
    _, encoded = draw(first, pictures)
    monkeypatch.setattr(type(second.chat.family), "encode", None)
    assert torch.equal(draw(second, pictures)[1], encoded)


def settings(model, policy):
    fit = {"batch_size": 5, "validation_samples": 4, "learning_rate": 0.003, "collapse_patience": 0}
    train = {"steps": 4, "checkpoints": 2, "group_size": 4, "reward": {"overlong_buffer": 24}}
    return Params(
        model=model,
        policy=POLICIES[policy] | {"picture_size": 64},
        warmup=fit | {"steps": 60, "checkpoints": 1},
        train=fit | train | {"loss": {"kl": 0.01}, "learning_rate": 1e-4},
    )


def job(folder, **extra):
    return Job(folder / "model", folder / "log", folder / "checkpoints", folder.parent / "cache", **extra)


@pytest.fixture(autouse=True)
def no_second_opinion(monkeypatch):
    monkeypatch.setattr(saving, "SELF_RELIANT_ACCURACY", 0)


@pytest.mark.gpu
@pytest.mark.parametrize("policy", POLICIES)
def test_training_learns_resumes_and_saves_in_bfloat16(policy, tiny_model, squares, tmp_path, capsys):
    params = settings(tiny_model().model_copy(update={"device": GPU, "dtype": "auto"}), policy)
    assert load_backbone(params.model).model.dtype == torch.bfloat16
    start = job(tmp_path / "start")
    warm_up(params, squares.train, squares.val, start)
    losses = [row["loss"] for row in History.read(start.log).curves]
    assert sum(losses[-10:]) < 0.9 * sum(losses[:10])

    def interrupt(step, values):
        if step == 3:
            raise Interrupted

    arguments = params, duplicate_false(squares.train, 1), squares.val, start.out
    with pytest.raises(Interrupted):
        reinforce(*arguments, job(tmp_path / "rl", on_step=interrupt))
    reinforce(*arguments, resumed := job(tmp_path / "rl"))
    said = capsys.readouterr().err
    assert "Resuming from step 2" in said and "GB on the GPU" in said
    assert any(row.get("grad_norm") for row in History.read(resumed.log).curves[2:])
    Verifier.load(resumed.out).try_out()


@pytest.mark.gpu
@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("trained_on", ["cpu", GPU])
def test_a_saved_verifier_judges_alike_on_either_device(
    trained_on, policy, tiny_model, squares, tmp_path, monkeypatch
):
    params = settings(tiny_model().model_copy(update={"device": trained_on}), policy)
    warm_up(params, squares.train, squares.val, trained := job(tmp_path / "trained"))

    def judged(device):
        release_backbones()
        with monkeypatch.context() as patch:
            patch.setattr(torch.cuda, "is_available", lambda: device == GPU)
            verifier = Verifier.load(trained.out)
            assert load_backbone(saving.read_description(trained.out).model).model.device.type == device
            return verifier.judge([sample.question for sample in squares.val[:8]])

    for here, there in zip(judged("cpu"), judged(GPU), strict=True):
        assert (here.ok, len(here.regions), here.notice) == (there.ok, len(there.regions), there.notice)
        assert here.confidence == pytest.approx(there.confidence, abs=0.01)
