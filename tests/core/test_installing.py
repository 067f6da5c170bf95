import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from sightcheck.cli.exits import plain_failures
from sightcheck.core.errors import InputError
from sightcheck.core.installing import EXTRA_MODULES, require_extra

ROOT = Path(__file__).parents[2]
EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]


@pytest.mark.parametrize("extra", sorted(EXTRAS.keys() - {"dev"}))
def test_a_missing_extra_gets_the_command_that_installs_it_into_this_python(extra, monkeypatch):
    require_extra(extra, "This")
    monkeypatch.setitem(sys.modules, EXTRA_MODULES[extra], None)
    with pytest.raises(InputError, match=f"This needs the `{extra}` extra") as refusal:
        require_extra(extra, "This")
    command = shlex.split(str(refusal.value).partition("Install it: ")[2])
    assert command[:4] == [sys.executable, "-m", "pip", "install"]
    assert set(map(Requirement, command[4:])) == set(map(Requirement, EXTRAS[extra]))


@pytest.mark.parametrize(
    ("error", "command"),
    [
        (ImportError("libz.so.1: cannot open shared object file: No such file"), "apt-get install zlib1g"),
        (ModuleNotFoundError("No module named 'boto3'", name="boto3"), "pip install boto3"),
    ],
)
def test_what_a_dependency_lacks_gets_its_command(error, command, capsys):
    with pytest.raises(SystemExit, match="1"), plain_failures():
        raise error
    assert command in capsys.readouterr().err


def test_another_failed_import_keeps_its_traceback():
    with pytest.raises(ImportError), plain_failures():
        import sightcheck.absent  # noqa: F401


def test_make_names_the_package_for_environments_and_leaves_none_half_made(tmp_path):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        (tmp_path / name).symlink_to(ROOT / name)
    (python := tmp_path / "python3.12").write_text('#!/bin/sh\ntest "$2" != "import ensurepip"\n')
    python.chmod(0o755)
    done = subprocess.run(["make", f"PYTHON={python}", "run"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode and "apt-get install python3.12-venv" in done.stderr
    assert not (tmp_path / ".venv").exists()
