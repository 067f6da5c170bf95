import json
import os
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import urllib3

from sightcheck.cli.workspace import make_workspace
from sightcheck.core import paths
from sightcheck.core.overrides import save_overrides
from tests.plugins.network import UNWATCHED


def git(*arguments, cwd=None):
    done = subprocess.run(["git", *map(str, arguments)], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def dvc(*arguments, cwd="."):
    from dvc.cli import main

    with chdir(cwd):
        assert main([*map(str, arguments), "--quiet"]) == 0


@pytest.fixture(scope="session", autouse=True)
def prefect_home(tmp_path_factory):
    """Prefect reads it on import, so no test here imports Prefect at the top of its file."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("PREFECT_") and "ANALYTICS" not in name]:
            patch.delenv(name)
        patch.setenv("PREFECT_HOME", str(tmp_path_factory.mktemp("prefect")))
        yield


@pytest.fixture
def workspace(tmp_path, monkeypatch, request):
    """The current folder: a new workspace with a git upstream and a DVC remote, both still without data."""
    if "registry" in request.fixturenames:  # which changes the folder too
        request.getfixturevalue("registry")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path / "dvc-site"))
    folder, upstream, remote = tmp_path / "my workspace", tmp_path / "upstream.git", tmp_path / "remote"
    make_workspace(folder, "cpu", [])
    monkeypatch.chdir(folder)
    with Path(".dvc/config").open("a") as config:
        config.write(f"    remote = store\n['remote \"store\"']\n    url = {remote}\n")
    git("init", "--bare", upstream)
    git("remote", "add", "origin", upstream)

    def publish(cwd=folder):
        git("add", ".", cwd=cwd)
        git("-c", "user.name=t", "-c", "user.email=t@localhost", "commit", "-m", "Change", cwd=cwd)
        git("push", "--set-upstream", "origin", "HEAD", cwd=cwd)

    def clone(name="clone"):
        git("clone", upstream, tmp_path / name)
        return tmp_path / name

    def pipeline(**stages):
        paths.PIPELINE.write_text(json.dumps({"stages": stages}))
        publish()

    def set_params(**settings):
        save_overrides(paths.PARAMS, [f"{key.replace('__', '.')}={value}" for key, value in settings.items()])

    publish()
    about = {"folder": folder, "upstream": upstream, "remote": remote, "set": set_params}
    return SimpleNamespace(git=git, dvc=dvc, publish=publish, clone=clone, pipeline=pipeline, **about)


@pytest.fixture
def steps():
    """The steps' modules, to be called outside any flow."""
    from prefect.logging import disable_run_logger

    from sightcheck.cli.flows import data, git

    with disable_run_logger():
        yield SimpleNamespace(data=data, git=git)


@pytest.fixture
def start():
    """Starts a command of this environment. What is left of it when the test ends is killed."""
    started = []

    def command(program, *arguments, inside=UNWATCHED, **variables):
        line = [Path(sys.executable).with_name(program), *map(str, arguments)]
        started.append(
            psutil.Popen(**inside.around(line, os.environ, **variables), stdout=subprocess.PIPE, text=True)
        )
        return started[-1]

    yield command
    for process in started:
        if process.poll() is None:
            for member in [process, *process.children(recursive=True)]:
                member.kill()
        process.stdout.close()
        process.wait()


@pytest.fixture(scope="session")
def records():
    """What a Prefect server holds of one kind, such as `flow_runs`, that passes the filters."""

    def read(api, kind, **filters):
        response = urllib3.request("POST", f"{api}/{kind}/filter", json=filters, timeout=300)
        assert response.status == 200, response.data
        return sorted(response.json(), key=lambda record: record.get("start_time") or record["created"])

    return read
