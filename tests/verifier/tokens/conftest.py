"""Policies on the tiny models."""

import numpy as np
import pytest
import torch
from PIL import Image

from sightcheck.core.sections.policy import PolicyParams
from sightcheck.verifier.policies import make_policy


@pytest.fixture
def tiny_policy(tiny_model):
    """A policy whose weights already differ from the model."""

    def make(
        family="smolvlm",
        dtype="float32",
        seed=0,
        cache=None,
        picture_size=128,
        tied=False,
        device="cpu",
        **tokens,
    ):
        tokens = {"max_new_tokens": 8, "lora_rank": 4} | tokens
        params = PolicyParams(kind="tokens", picture_size=picture_size, tokens=tokens)
        model = tiny_model(family, dtype, seed, tied).model_copy(update={"device": device})
        policy = make_policy(model, params, cache, seed=0)
        chance = torch.Generator().manual_seed(1)
        for weight in policy.weights().values():
            weight.data += 0.03 * torch.randn(weight.shape, generator=chance).to(device)
        return policy

    return make


@pytest.fixture(scope="session")
def pictures():
    chance = np.random.default_rng(0)
    shapes = [(100, 200, 3), (150, 90, 3), (128, 128, 3)]
    return [Image.fromarray(chance.integers(0, 256, shape, dtype=np.uint8)) for shape in shapes]
