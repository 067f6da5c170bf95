import ast
import os
import shutil
from pathlib import Path

import grimp
import pytest
from PIL import Image

from sightcheck.cli.pipeline.links import PACKAGE, SLOTS, link_sources, mend_benchmark_links
from sightcheck.core import paths
from sightcheck.core.errors import InputError
from sightcheck.core.params import read_yaml
from sightcheck.core.sample_files import read_samples
from sightcheck.core.sections.benchmarks import BENCHMARKS
from sightcheck.data.corrections import store_correction

ROOT = PACKAGE.parents[1]
PIPELINE = read_yaml(ROOT / paths.PIPELINE)["stages"]
PIPELINE |= dict.fromkeys(BENCHMARKS, PIPELINE.pop("benchmark")["do"])


def watched():
    return {link.resolve() for link in paths.SOURCE_LINKS.iterdir() if link.is_symlink()}


def stale(installed, folder):
    return set(installed("dvc", "status", "--json", cwd=folder).json)


@pytest.mark.parametrize("stage", [name for name in PIPELINE if name != "link"])
def test_a_stage_depends_on_all_the_library_code_that_it_imports(stage, tmp_path, monkeypatch):
    graph = grimp.build_graph("sightcheck", cache_dir=None, exclude_type_checking_imports=True)
    script = ast.parse((ROOT / f"stages/{stage}.py").read_text())
    # The links and the tracking around a stage do not shape its outputs.
    direct = {node.module for node in script.body if isinstance(node, ast.ImportFrom)}
    direct = {module for module in direct if module in graph.modules and ".cli." not in module}
    used = direct.union(*map(graph.find_upstream_modules, direct))
    monkeypatch.chdir(tmp_path)
    mend_benchmark_links()
    linked = [os.path.relpath(link.resolve()) for link in (paths.BENCHMARK_LINKS / stage).glob("*")]
    declared = [
        dependency.replace(str(paths.CODE_LINK), "sightcheck").removesuffix(".py").replace("/", ".") + "."
        for dependency in PIPELINE[stage]["deps"] + linked
    ]
    assert {module for module in used if not f"{module}.".startswith(tuple(declared))} == set()


def test_dvc_yaml_lists_every_source_link():
    listed = [name for name in PIPELINE["build"]["deps"] if Path(name).parent == paths.SOURCE_LINKS]
    assert listed == [f"{paths.SOURCE_LINKS}/{slot + 1}" for slot in range(SLOTS)]


def test_a_change_to_the_library_dates_the_stages_that_use_it(finished, installed):
    (installed.package / "training/__pycache__/other.pyc").write_bytes(b"compiled")
    assert stale(installed, finished) == set()
    added = installed.package / "evaluation/added.py"
    added.write_text("changed = True\n")
    try:
        assert stale(installed, finished) == {"evaluate", "report"}
    finally:
        added.unlink()


def test_plain_dvc_repro_works_in_a_fresh_clone(smoke, installed, tmp_path):
    installed("git", "clone", smoke[0], "clone", cwd=tmp_path)
    assert installed("dvc", "repro", "build", cwd=tmp_path / "clone").stages == ["link", "build"]
    assert (tmp_path / "clone" / paths.TRAIN).read_bytes() == (smoke[0] / paths.TRAIN).read_bytes()


def test_changes_to_any_source_rerun_build(installed, shared_data, tmp_path):
    shutil.copytree(shared_data / "yolo", tmp_path / "my yolo")
    installed(
        "sightcheck",
        "init",
        "w",
        "--profile",
        "smoke",
        "--data",
        "generated",
        "--data",
        "my yolo",
        cwd=tmp_path,
    )
    folder = tmp_path / "w"

    def rebuilds():
        return "build" in installed("dvc", "repro", "build", cwd=folder).stages

    assert [rebuilds(), rebuilds()] == [True, False]
    label = next((tmp_path / "my yolo").rglob("labels/**/*.txt"))
    label.write_text("0 0.5 0.5 0.4 0.4\n")
    assert "build" in stale(installed, folder)
    store_correction(folder / paths.CORRECTIONS, [Image.radial_gradient("L")], "There is a dog.", False)
    assert rebuilds()
    assert "There is a dog." in {sample.claim for sample in read_samples(folder / paths.TRAIN)}
    store_correction(folder / paths.CORRECTIONS, [Image.radial_gradient("L")], "There is a dog.", True)
    assert "build" in stale(installed, folder)
    shutil.rmtree(folder / paths.CORRECTIONS)

    (tmp_path / "my yolo").rename(tmp_path / "moved")
    assert "my yolo: no such file" in installed("sightcheck", "run", cwd=folder, status=2).err
    settings = folder / paths.PARAMS
    settings.write_text(settings.read_text().replace("my yolo", "moved"))
    assert [rebuilds(), rebuilds()] == [True, False]
    photo = next((tmp_path / "moved").rglob("*.jpg"))
    shutil.copy(photo, photo.with_stem("added"))
    assert "build" in stale(installed, folder)


def test_photos_that_a_label_file_names_elsewhere_are_watched_too(tmp_path, monkeypatch, capsys):
    for name in ("w", "photos/a", "photos/b", "set/images"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "claims.csv").touch()
    monkeypatch.chdir(tmp_path / "w")
    sources = ["../claims.csv", "generated", "../set"]
    link_sources(sources, [tmp_path / "photos/a", tmp_path / "set/images"])
    assert watched() == {tmp_path / "claims.csv", tmp_path / "set", tmp_path / "photos/a"}

    link_sources(sources, [tmp_path / f"photos/{number}" for number in range(SLOTS)])
    assert watched() == {tmp_path / "claims.csv", tmp_path / "set", tmp_path / "photos"}

    # This folder holds the pipeline's outputs, so watching it would rerun build for ever.
    link_sources(sources, [tmp_path, tmp_path / "photos/a"])
    assert watched() == {tmp_path / "claims.csv", tmp_path / "set", tmp_path / "photos/a"}
    assert f"{tmp_path} cannot be watched" in capsys.readouterr().err


def test_more_sources_than_links_are_refused():
    with pytest.raises(InputError, match=f"the limit is {SLOTS}"):
        link_sources([f"source-{number}" for number in range(SLOTS + 1)])
