import shutil

from sightcheck.core import paths
from sightcheck.core.sample_files import write_samples
from sightcheck.release.registry import register


def test_promote_releases_and_rollback(sightcheck, registry, tiny_verifiers, squares):
    assert sightcheck("promote").status == sightcheck("rollback").status == 2
    paths.PIPELINE.touch()
    paths.PARAMS.write_text("seed: 0")
    assert "no verifier here" in sightcheck("promote").err
    assert "no version 7" in sightcheck("promote", 7).err

    shutil.copytree(tiny_verifiers.better, paths.VERIFIER)
    write_samples(paths.TEST.resolve(), squares.val)
    assert sightcheck("promote", register(tiny_verifiers.good).number, "--force", "--json").json["forced"]
    assert "Version 2 is now the champion. The gain over version 1 is +0." in sightcheck("promote").out
    assert sightcheck("rollback", "--reason", "Too slow.", "--json").json["version"] == 1
    refused = sightcheck("promote", "--json")
    assert (refused.status, refused.json["promoted"]) == (0, False)
    assert "2 -> 1, rolled back. Too slow." in sightcheck("releases").out
    assert sightcheck("releases", "--json").json["champion"] == 1
    assert "cannot run it" in sightcheck("export", "--model", "models:/verifier@champion", "--out", "x").err


def test_a_folder_without_a_store_is_named_as_such(sightcheck, tmp_path, monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    assert f"{tmp_path} has no mlflow.db" in sightcheck("releases").out
    assert f"{tmp_path} has no mlflow.db" in sightcheck("rollback").err


def test_the_pipeline_registers_its_verifier_with_its_origin(smoke, store):
    client, [run] = store(smoke[0])
    [version] = client.search_model_versions()
    tags = run.data.tags
    assert version.run_id == version.tags["run"] == run.info.run_id
    assert version.tags["data_hash"] == tags["data_hash"]
    assert version.tags["commit"] == tags["mlflow.source.git.commit"]
    assert tags["model_version"] == "models:/verifier/1"
