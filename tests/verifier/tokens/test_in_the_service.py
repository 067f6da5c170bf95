import weakref
from functools import partial

import pytest
import torch

from sightcheck.core.errors import SightcheckError
from sightcheck.core.samples import Question, Sample
from sightcheck.core.sections.policy import PolicyParams
from sightcheck.models.backbone import load_backbone
from sightcheck.server.following import Follower
from sightcheck.server.metrics import Metrics
from sightcheck.server.model_thread import ModelThread
from sightcheck.verifier.saving import save_verifier
from sightcheck.verifier.verifier import Verifier

CLAIM = "The square is red."


@pytest.fixture
def model():
    thread = ModelThread(Metrics())
    yield thread
    thread.stop()


@pytest.fixture
def loader(tiny_model, tiny_policy, pictures, tmp_path):
    """Each seed has a base model of its own."""

    def save(seed, weights):
        pictures[0].save(photo := tmp_path / "photo.png")
        samples, folder = [Sample("a", (photo,), CLAIM, True, (), "a")], tmp_path / f"{seed}-{weights}"
        tokens = {"max_new_tokens": 8, "lora_rank": 4, "weights": weights}
        params = PolicyParams(kind="tokens", picture_size=128, tokens=tokens)
        policy = tiny_policy(seed=seed, weights=weights)
        save_verifier(folder, policy, tiny_model(seed=seed), params, samples, samples)
        return partial(Verifier.load, folder)

    return save


def test_verifiers_on_one_base_share_it_and_leave_each_others_answers_alone(model, loader, pictures):
    def policy():
        return model.served.verifier._saved.policy

    question = Question((pictures[0],), CLAIM)
    model.switch(loader(41, "lora"), "1")
    first = policy()
    before = first.answer([question])

    model.switch(loader(41, "all"), "2")
    assert policy().answer([question]) != before
    assert policy().chat.family.backbone.model is first.model
    assert first.answer([question]) == before


@pytest.mark.skipif(torch.cuda.is_available(), reason="on a GPU, requests wait for the trial")
@pytest.mark.parametrize(("old", "new"), [("lora", "all"), ("all", "lora")])
def test_requests_do_not_wait_for_a_new_verifiers_trial(model, loader, pictures, monkeypatch, old, new):
    follower, questions = Follower(model, None, Metrics()), [Question((pictures[0],), CLAIM)]
    follower.serve(str(*loader(41, old).args))
    before, during = model.ask(questions).result(), []
    monkeypatch.setattr(Verifier, "try_out", lambda _: during.append(model.ask(questions).result(timeout=30)))

    follower.serve(str(*loader(41, new).args))
    assert during == [before]
    assert model.served.version != before.version


def test_a_base_model_is_freed_when_its_verifier_is_replaced_or_fails(model, loader, tiny_model):
    first, second, third = (loader(seed, "lora") for seed in (42, 43, 44))
    failed = []

    def fail():
        verifier = third()
        failed.append(weakref.ref(verifier._saved.policy.model))
        raise MemoryError

    model.switch(first, "1")
    replaced = weakref.ref(load_backbone(tiny_model(seed=42)).model)
    model.switch(second, "2")
    with pytest.raises(SightcheckError, match="MemoryError"):
        model.switch(fail, "3")

    assert replaced() is None
    assert failed[0]() is None
    assert model.served.version == "2"
