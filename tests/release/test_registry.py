import shutil
from dataclasses import replace

import mlflow
import pytest

from sightcheck import InputError, Verifier
from sightcheck.core import model_names, paths
from sightcheck.core.errors import SightcheckError
from sightcheck.core.model_names import download, resolve
from sightcheck.core.sample_files import write_samples
from sightcheck.core.tracking import connect
from sightcheck.release.history import append, read_history
from sightcheck.release.origin import SPLIT_FILES, TRAINED, register_trained, result_digest
from sightcheck.release.registry import champion, register
from sightcheck.verifier.exposure import EXPOSURE, Exposure, unseen
from sightcheck.verifier.saving import load_policy, read_description, save_verifier


def test_a_verifier_is_registered_once_and_loads_by_name(tiny_verifiers, registry, squares, tmp_path):
    version = register(tiny_verifiers.better)
    assert register(shutil.copytree(tiny_verifiers.better, tmp_path / "copy")) == version
    assert version.tags["base_revision"] == read_description(tiny_verifiers.better).model.revision
    with pytest.raises(InputError, match="sightcheck promote"):
        resolve("models:/verifier@champion")
    append(read_history("verifier"), "forced", version.number, "")

    [picture], claim = squares.val[1].images, squares.val[1].claim
    expected = Verifier.load(tiny_verifiers.better).check(picture, claim).as_json()
    assert Verifier.load("models:/verifier/1").check(picture, claim).as_json() == expected
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(tmp_path)  # so that the path is restored, to which MLflow adds the model's code
        model = mlflow.pyfunc.load_model("models:/verifier@champion")
    assert model.predict([{"images": str(picture), "claim": claim}]) == [expected]


def test_downloads_are_checked_and_old_ones_are_dropped(tiny_verifiers, registry, tmp_path, monkeypatch):
    monkeypatch.setattr(model_names, "KEPT_DOWNLOADS", 1)
    first, second = register(tiny_verifiers.poor), register(tiny_verifiers.good)
    former, latest = download(first), download(second)
    assert (former.exists(), list(latest.parent.iterdir())) == (False, [latest])

    [stored] = tmp_path.glob("mlruns/**/poor/weights.safetensors")
    stored.write_bytes(b"cut short")
    with pytest.raises(SightcheckError, match="not those that were registered"):
        download(first)
    assert list(latest.parent.iterdir()) == [latest]


def test_asking_outside_a_workspace_makes_no_store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    assert (champion(), read_history("verifier").moves) == (None, ())
    for name in ("models:/verifier/1", "models:/verifier"):
        with pytest.raises(InputError, match=name):
            resolve(name)
    assert list(tmp_path.iterdir()) == []


def test_a_verifier_has_seen_what_its_warm_up_saw(tiny_verifiers, squares, tmp_path):
    start, params, later = tiny_verifiers.better, squares.params, squares.train[:4]
    policy = load_policy(start, squares.cache)
    save_verifier(tmp_path, policy, params.model, params.policy, later, later, squares.cache, start)
    edited = [replace(one, images=(tmp_path / "edited.png",)) for one in squares.train]
    assert unseen([*edited, *squares.val], [Exposure.read(tmp_path)]) == squares.val


@pytest.fixture
def workspace(tiny_verifiers, registry):
    shutil.copytree(tiny_verifiers.good, paths.VERIFIER)
    shutil.copytree(tiny_verifiers.samples, paths.SAMPLES)
    paths.LOGS["train"].mkdir(parents=True)


@pytest.mark.parametrize("rebuilt", [False, True])
def test_only_its_own_samples_give_a_verifier_their_hash(workspace, squares, rebuilt):
    if rebuilt:
        write_samples(paths.TRAIN, squares.train[2:48])
    tags = register_trained(squares.params).tags
    assert tags.get("data_hash") == (None if rebuilt else result_digest(SPLIT_FILES))


@pytest.mark.parametrize("rebuilt", [False, True])
def test_a_verifier_that_does_not_say_what_it_saw_takes_its_runs_word(workspace, squares, rebuilt):
    seen, data_hash = Exposure.read(paths.VERIFIER), result_digest(SPLIT_FILES)
    (paths.VERIFIER / EXPOSURE).unlink()
    tags = {"stage.train": "ran", "result.train": result_digest(TRAINED), "data_hash": data_hash}
    tags |= {"stage.warmup": "ran", "result.warmup": "w", "mlflow.source.git.commit": "abc"}
    connect("sightcheck")
    with mlflow.start_run(tags=tags):
        pass
    if rebuilt:
        write_samples(paths.TRAIN, squares.val)

    version = register_trained(squares.params)
    assert (version.tags["data_hash"], version.tags["commit"]) == (data_hash, "abc")
    assert Exposure.read(download(version)) == (None if rebuilt else seen)
