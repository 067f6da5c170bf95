"""A task that is learnt in seconds, and verifiers that know it."""

import random
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def squares(tmp_path_factory):
    """A task that the head learns in seconds: a red or blue square a picture, and a claim of each colour."""
    from PIL import Image, ImageDraw

    from sightcheck.core.params import Params
    from sightcheck.core.regions import Box, in_pixels
    from sightcheck.core.samples import Sample

    folder, chance, samples = tmp_path_factory.mktemp("squares"), random.Random(0), []
    for index in range(40):
        colour, x, y = ("red", "blue")[index % 2], chance.uniform(0, 0.55), chance.uniform(0, 0.55)
        box, path = Box(x, y, x + 0.45, y + 0.45), folder / f"{index}.png"
        picture = Image.new("RGB", (64, 64), "white")
        ImageDraw.Draw(picture).rectangle(in_pixels(box, picture.size), fill=colour)
        picture.save(path)
        for said in ("red", "blue"):
            about = {"group": str(index), "kind": "colour", "source": "generated", "subject": (box,)}
            errors = () if said == colour else (box,)
            samples.append(
                Sample(f"{index}-{said}", (path,), f"The square is {said}.", not errors, errors, **about)
            )
    params = Params(
        policy={"picture_size": 64, "max_regions": 1, "head": {"width": 16}},
        warmup={"steps": 12, "batch_size": 16, "checkpoints": 3},
        train={"steps": 12, "batch_size": 16, "checkpoints": 3, "learning_rate": 2e-3},
    )
    return SimpleNamespace(train=samples[:56], val=samples[56:], params=params, cache=folder / "cache")


@pytest.fixture(scope="session")
def tiny_verifiers(squares, tmp_path_factory):
    """Saved verifiers' folders: `poor` is untrained, `good` draws its boxes too small, `better` is right.

    `samples` is a folder of samples, whose test split is `squares.val`. None of the three has seen those.
    """
    from dataclasses import replace
    from statistics import fmean

    import torch

    from sightcheck.core.sample_files import write_samples
    from sightcheck.verifier import saving
    from sightcheck.verifier.policies import make_policy

    root, params, chance = tmp_path_factory.mktemp("verifiers"), squares.params, random.Random(0)
    train, val = squares.train[:48], squares.train[48:]
    for split, samples in {"train": train, "val": val, "test": squares.val}.items():
        write_samples(root / "samples" / f"{split}.parquet", samples)

    def shrunk(boxes):
        return tuple(
            replace(b, x0=b.x0 + 0.06, y0=b.y0 + 0.06, x1=b.x1 - 0.06, y1=b.y1 - 0.06) for b in boxes
        )

    small = [replace(one, boxes=shrunk(one.boxes), subject=shrunk(one.subject)) for one in train]
    policy = make_policy(params.model, params.policy, squares.cache, seed=0)
    policy.start(train)
    optimiser = torch.optim.Adam(policy.network.parameters(), lr=2e-3)

    def learn(lessons):
        """Until they are known, since the step at which the colours dawn on it differs between CPUs."""
        for _ in range(100):
            for _ in range(20):
                optimiser.zero_grad()
                policy.supervised_loss(chance.sample(lessons, 16)).backward()
                optimiser.step()
            pairs = list(zip(lessons, policy.answer([one.question for one in lessons]), strict=True))
            sure = all(answer.ok == one.label and abs(answer.log_odds) > 1.5 for one, answer in pairs)
            if sure and fmean(one.error_iou(False, a.regions) for one, a in pairs if one.boxes) > 0.82:
                return
        pytest.fail("The head did not learn the squares.")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(saving, "SELF_RELIANT_ACCURACY", 0)  # asking the base model is slow
        for name, lessons in (("poor", None), ("better", train), ("good", small)):
            if lessons:
                learn(lessons)
            saving.save_verifier(root / name, policy, params.model, params.policy, train, val, squares.cache)
    return SimpleNamespace(**{folder.name: folder for folder in root.iterdir()})


@pytest.fixture(scope="session")
def teach():
    """Supervised steps on a few samples."""
    import torch

    def run(policy, samples, steps, rate=1e-2):
        optimiser = torch.optim.Adam(policy.weights().values(), rate)
        for _ in range(steps):
            optimiser.zero_grad()
            policy.supervised_loss(samples).backward()
            optimiser.step()

    return run
