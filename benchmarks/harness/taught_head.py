"""A `head` verifier of the default size, after a few steps. Its costs are real, and its verdicts are not."""

import random
from pathlib import Path

import torch

from harness.sides import Record, serve
from harness.workload import CLAIMS
from sightcheck.core.regions import Box
from sightcheck.core.samples import Sample
from sightcheck.core.sections.policy import ModelParams, PolicyParams
from sightcheck.verifier import saving
from sightcheck.verifier.policies import make_policy

STEPS = 10


def teach(job: Record) -> Record:
    model, params, chance = ModelParams(), PolicyParams(), random.Random(0)
    samples = [
        Sample(photo + claim, (Path(photo),), claim, not at % 2, (Box(0.2, 0.2, 0.6, 0.6),) * (at % 2), photo)
        for photo in job["taught_on"]
        for at, claim in enumerate(CLAIMS)
    ]
    train, val = samples[: 3 * len(CLAIMS)], samples[3 * len(CLAIMS) :]
    policy = make_policy(model, params, cache=None, seed=0)
    policy.start(train)
    optimiser = torch.optim.Adam([w for w in policy.weights().values() if w.requires_grad], lr=3e-3)
    for _ in range(STEPS):
        optimiser.zero_grad()
        policy.supervised_loss(chance.sample(train, 12)).backward()
        optimiser.step()
    # As a well-trained head, it answers alone. The base model's slow pass would hide the service's own cost.
    saving.SELF_RELIANT_ACCURACY = 0
    saving.save_verifier(Path(job["folder"]), policy, model, params, train, val)
    return {}


if __name__ == "__main__":
    serve(teach)
