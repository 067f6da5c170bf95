import numpy as np
import pytest
import torch

from sightcheck.core.regions import Box
from sightcheck.refine.artists import open_artists


@pytest.mark.gpu
@pytest.mark.parametrize("kind", ["plain", "inpainter", "pix2pix", "flux", "kontext"])
def test_a_pipeline_on_the_gpu_draws_and_edits_as_its_seed_says(kind, tiny_pipeline, monkeypatch):
    monkeypatch.setattr("sightcheck.refine.artists.pipelines.own_side", lambda _: 128)
    plain, artist = (open_artists(str(tiny_pipeline(each)), steps=2)[0] for each in ("plain", kind))
    assert (artist.editor.device.type, artist.editor.dtype) == ("cuda", torch.bfloat16)
    picture = plain.generate("a cat", 0)
    first, again, other = (
        artist.edit(picture, "add a hat", Box(0.5, 0, 1, 0.5), seed, "a hat") for seed in (0, 0, 1)
    )
    # A GPU's rounding can differ from one call to the next.
    repeated, reseeded = (np.abs(np.asarray(first, int) - np.asarray(each)).mean() for each in (again, other))
    assert repeated < reseeded / 4 and first.size == picture.size
