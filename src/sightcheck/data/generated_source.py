"""The `generated` source."""

from pathlib import Path
from random import Random

from sightcheck.core.pictures import picture_key
from sightcheck.core.samples import Split
from sightcheck.core.sections.data import BuildParams
from sightcheck.core.workers import Workers
from sightcheck.data.claims.material import Material
from sightcheck.data.edits.pairs import Editor, addition, recolouring, removal
from sightcheck.data.scenes.generated import draw_lookalikes, draw_scene

# Taken in turn, so that even a small split has every kind of error.
# An edit needs a thing that can be named alone, so lookalikes are left as they are.
TREATMENTS: tuple[Editor | None, ...] = (removal, recolouring, addition, None, None)
FEWEST_SCENES = 3


def generate(params: BuildParams, images: Path, seed: int, workers: Workers) -> list[Material]:
    scenes = numbered_scenes(params)
    return workers.map(lambda scene: _material(*scene, images, seed), scenes, "Drawing scenes")


def numbered_scenes(params: BuildParams) -> list[tuple[Split, int]]:
    val, test = (
        min(max(round(params.scenes * share), FEWEST_SCENES), params.held_out_scenes)
        for share in (params.val_share, params.test_share)
    )
    sizes: dict[Split, int] = {
        "train": max(params.scenes - val - test, FEWEST_SCENES),
        "val": val,
        "test": test,
    }
    return [(split, number) for split, size in sizes.items() for number in range(size)]


def _material(split: Split, number: int, images: Path, seed: int) -> Material:
    # Each split numbers its own scenes, so asking for more never moves one.
    rng = Random(f"{seed} {split} {number}")
    editor = TREATMENTS[number % len(TREATMENTS)]
    while True:
        canvas = draw_scene(rng) if editor else draw_lookalikes(rng)
        material = Material(picture_key(canvas.image), split)
        if editor is None:
            material.add(canvas, images, "png", rng)
            return material
        if pair := editor(canvas, rng):
            material.add_pair(pair, images, "png", rng)
            return material
