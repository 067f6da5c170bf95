"""Evaluating, building, navigating and the map under them, so that they share one start of real Ray."""

import csv
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

from sightcheck.core.cluster import connected
from sightcheck.core.errors import InputError
from sightcheck.core.files import read_json
from sightcheck.core.sections.data import BuildParams
from sightcheck.core.sections.evaluation import EvaluateParams
from sightcheck.core.workers import start_workers
from sightcheck.data.build import build_samples
from sightcheck.evaluation.asking import ask
from sightcheck.evaluation.benchmarks import navigation
from sightcheck.evaluation.predictions import read_predictions
from sightcheck.evaluation.verifier import evaluate_verifiers
from sightcheck.models.backbone import load_backbone


@pytest.fixture(scope="module", autouse=True)
def local_ray():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("RAY_ADDRESS", raising=False)
        with connected(2):
            yield


def test_two_workers_build_the_same_bytes_as_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("photos/images", "photos/labels", "rows"):
        Path(folder).mkdir(parents=True)
    Path("photos/data.yaml").write_text("names: [ball]\n")
    for number in range(24):
        picture = Image.frombytes(
            "RGB", (4, 4), bytes(pow(7, number * 48 + at, 1009) % 160 for at in range(48))
        )
        picture, left = picture.resize((96, 64)), number % 2 * 60 + 6
        if number >= 18:
            picture.save(f"rows/{number}.png")
            continue
        picture.paste("red", (left, 22, left + 24, 42))
        picture.save(f"photos/images/{number}.png")
        Path(f"photos/labels/{number}.txt").write_text(f"0 {(left + 12) / 96} 0.5 0.25 0.3\n")
    cut = Path("photos/images/0.png")
    cut.write_bytes(cut.read_bytes()[:200])
    with Path("rows/claims.csv").open("w", newline="") as file:
        rows = [(f"{n}.png", f"Claim {label}.", label) for n in range(18, 24) for label in (True, False)]
        csv.writer(file).writerows([("image", "claim", "label"), *rows])

    def build(workers):
        out, sources = Path(f"out-{workers}"), ("generated", "photos", "rows/claims.csv")
        summary = build_samples(BuildParams(sources=sources, scenes=9, workers=workers), out, seed=0)
        assert summary.splits["train"].sources.keys() == {"generated", "photos", "claims"}
        assert any(problem.place.endswith("/0.png") for problem in summary.set_aside)
        return {path.relative_to(out): path.read_bytes() for path in out.rglob("*") if path.is_file()}

    assert build(2) == build(1)


def test_two_workers_predict_what_one_does(evaluated, squares, tmp_path):
    params = squares.params.model_copy(update={"evaluate": EvaluateParams(workers=2)})
    # The pictures' features, which are slow to make, without the base model's answers.
    cache = shutil.copytree(squares.cache, tmp_path / "cache", ignore=shutil.ignore_patterns("*.json"))
    evaluate_verifiers(params, squares.train, evaluated.test, evaluated.models, tmp_path / "out", cache)
    rounds_coarsely = load_backbone(params.model).model.dtype.itemsize == 2
    for log in ("warmup.jsonl", "trained.jsonl", "base.jsonl"):
        alone, shared = (read_predictions(folder / log) for folder in (evaluated.out, tmp_path / "out"))
        for one, two in zip(alone, shared, strict=True):
            assert (two.id, two.fallback) == (one.id, one.fallback)
            # Other batches round differently, most of all in bfloat16, which may turn a verdict near a tie.
            belief = two.confidence if two.ok == one.ok else 1 - two.confidence
            assert belief == pytest.approx(one.confidence, abs=0.15 if rounds_coarsely else 0.05)


def test_two_workers_walk_the_routes_that_one_does(walked, tmp_path):
    options = replace(walked.options, data=str(walked.houses), workers=2)
    assert navigation.evaluate(options, tmp_path).as_json() == walked.figures
    assert read_json(tmp_path / "predictions.json") == read_json(walked.out / "predictions.json")
    assert (tmp_path / walked.figures["replays"][0]).is_file()


def test_workers_keep_pictures_whole_load_once_and_fail_clearly(squares, tmp_path):
    loaded, died = [], tmp_path / "died"

    def predict(samples):
        loaded[:] = loaded or [os.urandom(8)]
        return [(sample, os.getpid(), loaded[0]) for sample in samples]

    def refuse(number):
        raise InputError("cat.png: not a picture.")

    def die_once(number):
        if number == 5 and not died.exists():
            died.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return -number

    scattered = sorted(squares.train, key=lambda sample: sample.claim)
    with start_workers(2, [tmp_path]) as workers:
        samples, processes, loads = zip(*ask(predict, scattered, workers), strict=True)
        assert list(samples) == scattered
        assert len(set(processes) - {os.getpid()}) == len(set(loads)) == 2
        pictures = [sample.images for sample in samples]
        assert len(set(zip(pictures, processes, strict=True))) == len(set(pictures))

        assert workers.map(die_once, range(50), "Counting") == [-number for number in range(50)]
        assert died.exists()

        with pytest.raises(InputError) as refusal:
            workers.map(refuse, range(4), "Refusing")
        assert (type(refusal.value), str(refusal.value)) == (InputError, "cat.png: not a picture.")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_folder_that_workers_cannot_see_is_named():
    own = Path(f"/proc/self/task/{os.getpid()}")  # there for this process alone
    with pytest.raises(InputError, match=f"{own}: a worker on .* cannot see"), start_workers(2, [own]):
        pass


def test_without_ray_one_worker_builds_and_two_are_refused(tmp_path):
    program = "import sys; sys.modules['ray'] = None; from sightcheck.cli.main import main; main()"
    command = [sys.executable, "-c", program, "data", "build", "generated", "--set", "build.scenes=9"]

    def build(*more):
        return subprocess.run([*command, *more], cwd=tmp_path, capture_output=True, text=True)

    refused = build("--out", "two", "--workers", "2")
    assert refused.returncode == 2 and "`ray` extra" in refused.stderr and "Traceback" not in refused.stderr
    assert build("--out", "one").returncode == 0
    assert [path.name for path in tmp_path.iterdir()] == ["one"]
