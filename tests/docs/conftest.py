"""Tiny stand-ins for a reader's photos and base model, and the cheapest settings in place of the defaults."""

import os
import random
import shutil
import sys
from contextlib import chdir, contextmanager
from pathlib import Path
from unittest.mock import patch

import pytest
from PIL import Image, ImageDraw

from tests.docs.reader import Reader

BRIEF = {"steps": 2, "batch_size": 4, "checkpoints": 1, "validation_samples": 4}
CHEAPEST = {
    "policy": {"picture_size": 64, "head": {"width": 16, "vision_layers": [1]}},
    "build": {
        "scenes": 9,
        "pictures_per_photo": 1,
        "claims_per_picture": 4,
        "held_out_claims_per_picture": 4,
    },
    "warmup": BRIEF,
    "train": BRIEF,
    "evaluate": {"max_samples": 4},
    "benchmarks": {"run": []},
    "tracking": {"rollouts": 0},
}


def draw_smears(folder):
    """Noise with one cell each, labelled as YOLO. The split follows the bytes, which BMP keeps fixed."""
    folder.mkdir(parents=True)
    (folder / "classes.txt").write_text("WBC\n")
    chance = random.Random(0)
    for number in range(40):
        picture = Image.frombytes("L", (64, 64), chance.randbytes(64 * 64)).convert("RGB")
        x, y = chance.choice((0.2, 0.8)), chance.choice((0.2, 0.8))
        ImageDraw.Draw(picture).circle((64 * x, 64 * y), 9, outline="purple")
        picture.save(folder / f"{number}.bmp")
        (folder / f"{number}.txt").write_text(f"0 {x} {y} 0.28 0.28\n")


@pytest.fixture(scope="module")
def home(tmp_path_factory, tiny_model):
    """The reader's home folder. While it lasts, everything is cheap and stages run in-process."""
    import mlflow
    from dvc.stage import run as dvc

    from sightcheck.cli.pipeline.stage import run_stage
    from sightcheck.core.profiles import PROFILES

    folder, in_a_shell = tmp_path_factory.mktemp("home"), dvc._run
    draw_smears(folder / "photos/cells")
    (folder / "photos/bridge").mkdir()
    for name in ("smear.jpg", "bridge/pier.jpg"):
        Image.open(folder / "photos/cells/0.bmp").save(folder / "photos" / name)

    def stage(executable, command, **options):
        if not command.startswith(".sightcheck/run "):
            return in_a_shell(executable, command, **options)
        with patch.dict(os.environ, options["env"]):
            run_stage(Path(command.split()[1]))

    variables = {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
        "HF_HOME": os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface")),
        "XDG_CACHE_HOME": str(folder / "cache"),
        "DVC_SITE_CACHE_DIR": str(folder / "dvc-site"),
        "no_proxy": "127.0.0.1",
    }
    with (
        patch.dict(os.environ, variables),
        patch.dict(PROFILES, cpu=CHEAPEST | {"model": tiny_model().model_dump()}),
        patch.object(dvc, "_run", stage),
        patch("sightcheck.verifier.base.PICTURE_SIZE", 64),
        patch("sightcheck.inspection.inspector.SMALL_PICTURE_SIZE", 64),
    ):
        yield folder
    mlflow.set_tracking_uri(None)


@pytest.fixture(scope="module")
def reading(home, tmp_path_factory):
    """`with reading(page) as reader:` starts in a new folder, which may be a copy of a workspace."""

    @contextmanager
    def read(page, workspace=None):
        folder = tmp_path_factory.mktemp("reader") / "here"
        shutil.copytree(workspace, folder, symlinks=True) if workspace else folder.mkdir()
        with chdir(folder), Reader(page, home) as reader:
            yield reader
        assert reader.blocks == [], "these blocks are neither run nor skipped"

    return read
