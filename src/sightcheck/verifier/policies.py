"""Make a policy from its settings."""

from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor

from sightcheck.core.errors import InputError
from sightcheck.core.sections.policy import ModelParams, PolicyParams
from sightcheck.models.backbone import load_backbone, locate
from sightcheck.verifier.head.policy import HeadPolicy
from sightcheck.verifier.policy import Policy


def make_policy(model: ModelParams, policy: PolicyParams, cache: Path | None, seed: int) -> Policy:
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        if policy.kind == "head":
            return HeadPolicy(locate(model), policy, cache)
        from sightcheck.verifier.tokens.policy import TokensPolicy

        return TokensPolicy(load_backbone(model), policy, cache)


@torch.no_grad()
def load_weights(policy: Policy, weights: Mapping[str, Tensor]) -> None:
    live = policy.weights()
    for name in sorted(live.keys() | weights.keys()):
        if name not in live or name not in weights or live[name].shape != weights[name].shape:
            raise InputError(f"The weights do not fit the policy's settings, first at {name}.")
    for name, tensor in live.items():
        tensor.copy_(weights[name])
