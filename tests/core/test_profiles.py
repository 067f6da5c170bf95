from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sightcheck.core.params import Params, yaml
from sightcheck.core.profiles import PROFILES, load_profile, render
from sightcheck.core.sections.data import BuildParams

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", PROFILES)
def test_every_profile_loads_back_from_its_file(tmp_path, name):
    (tmp_path / "params.yaml").write_text(render(load_profile(name)), "utf-8")
    assert Params.load(tmp_path / "params.yaml") == load_profile(name)


def test_the_roots_file_is_the_cpu_profile():
    assert (ROOT / "params.yaml").read_text("utf-8") == render(load_profile("cpu")), "run `make params`"


@given(
    st.text(st.characters(exclude_categories=["C", "Zl", "Zp"])) | st.sampled_from(["null", "True", "1e3"])
)
def test_any_path_survives_the_file(path):
    assert yaml().load(render(BuildParams(sources=[path])))["sources"] == [path]
