from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from sightcheck.data.streams import duplicate_false
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.verifier import evaluate_verifiers
from sightcheck.training.job import Job
from sightcheck.training.reinforce import reinforce
from sightcheck.training.warmup import warm_up
from sightcheck.verifier import saving

MARKUP = "<script>document.title = 'changed'</script><img src=x> & \"so\" {{ on }}"


@pytest.fixture(scope="session")
def evaluated(squares, tmp_path_factory):
    """A short real run, tested on a square and on a picture unlike any that it has seen."""
    folder = tmp_path_factory.mktemp("evaluated")
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (90, 120, 3), np.uint8)).save(
        folder / "noise.png"
    )
    strange = {
        "images": (folder / "noise.png",),
        "group": "noise",
        "source": MARKUP,
        "kind": MARKUP,
        "claim": MARKUP,
    }
    test = [*squares.val[:2], *(replace(sample, **strange) for sample in squares.val[2:4])]

    warmup, train = (
        Job(folder / name, folder / f"{name}-log", folder / f"{name}-steps", squares.cache)
        for name in ("warmup", "train")
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(saving, "SELF_RELIANT_ACCURACY", 0)  # spares asking the base model about every picture
        warm_up(squares.params, squares.train, squares.val, warmup)
        reinforce(squares.params, duplicate_false(squares.train, 1), squares.val, warmup.out, train)
    models, out = {"warmup": warmup.out, "trained": train.out}, folder / "predictions"
    metrics = evaluate_verifiers(squares.params, squares.train, test, models, out, squares.cache)
    logs = {"warmup": warmup.log, "train": train.log}
    return SimpleNamespace(test=test, models=models, out=out, metrics=metrics, logs=logs, markup=MARKUP)


@pytest.fixture(scope="session")
def walked(tmp_path_factory):
    """A run of `eval navigation` on the first steps of four episodes in two generated houses."""
    from sightcheck.evaluation.benchmarks import navigation

    options = Options(data="generated", seed=1, limit=4, max_steps=30, replays=1)
    out = tmp_path_factory.mktemp("walked")
    figures = navigation.evaluate(options, out).as_json()
    [houses] = (out / "generated").iterdir()
    return SimpleNamespace(options=options, out=out, figures=figures, houses=houses)
