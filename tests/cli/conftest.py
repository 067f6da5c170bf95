import json
import os
import re
import shutil
import signal
import site
import subprocess
import sys
import venv
from dataclasses import dataclass
from pathlib import Path

import pytest

from sightcheck.cli.main import main
from tests.plugins.network import UNWATCHED

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Ended:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def stages(self):
        return re.findall(r"Running stage '(\w+)'", self.out + self.err)


@pytest.fixture
def sightcheck(monkeypatch, capsys, tmp_path):
    """The command, in this process and in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["sightcheck", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return Ended(ended.value.code, *capsys.readouterr())

    return call


@dataclass(frozen=True)
class Installed:
    """The wheel in an environment of its own, used by someone who has not activated it."""

    bin: Path
    package: Path
    environment: dict

    def start(self, command, *arguments, cwd, inside=UNWATCHED, **variables):
        program = self.bin / command if (self.bin / command).exists() else command
        return subprocess.Popen(
            **inside.around([program, *map(str, arguments)], self.environment, **variables),
            cwd=cwd,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            # A shell's background jobs ignore Ctrl-C, and pass that on.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def __call__(self, *command, cwd, status=0, **variables):
        process = self.start(*command, cwd=cwd, **variables)
        out, err = process.communicate()
        assert process.returncode == status, out + err
        assert "Traceback" not in out + err, out + err
        return Ended(process.returncode, out, err)


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    quietly = {"check": True, "capture_output": True}
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, **quietly
    )
    venv.create(folder / "venv", symlinks=True)
    python = folder / "venv/bin/python"
    install = ["install", "--no-deps", "--no-index", *folder.glob("*.whl")]
    subprocess.run([sys.executable, "-m", "pip", "--python", python, *install], **quietly)
    # Borrow the dependencies. Their own .pth files are not read, so the checkout stays unseen.
    [packages] = folder.glob("venv/lib/*/site-packages")
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    dvc = folder / "venv/bin/dvc"
    dvc.write_text(f"#!{python}\nimport sys\nfrom dvc.cli import main\nsys.exit(main())\n")
    dvc.chmod(0o755)

    own_bin = str(Path(sys.executable).parent)
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "PYTHON"))
    }
    environment |= {
        "PATH": os.pathsep.join(entry for entry in os.get_exec_path() if entry != own_bin),
        # Someone with no git identity, whose model cache is where it was.
        "HOME": str(tmp_path_factory.mktemp("home")),
        "HF_HOME": os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface")),
        "DVC_SITE_CACHE_DIR": str(folder / "dvc-site"),
    }
    return Installed(folder / "venv/bin", packages / "sightcheck", environment)


@pytest.fixture(scope="session")
def smoke_namespace(new_namespace):
    with new_namespace() as namespace:
        yield namespace


@pytest.fixture(scope="session")
def smoke(installed, smoke_namespace, tmp_path_factory):
    """A smoke workspace inside another repository, after `init` and `run`. Do not change it."""
    outer = tmp_path_factory.mktemp("outer")
    installed("git", "init", cwd=outer)
    installed("sightcheck", "init", "my workspace", "--profile", "smoke", cwd=outer, inside=smoke_namespace)
    folder = outer / "my workspace"
    return folder, installed("sightcheck", "run", "--json", cwd=folder, inside=smoke_namespace)


@pytest.fixture
def finished(smoke, tmp_path):
    """A copy of that workspace."""
    return Path(shutil.copytree(smoke[0], tmp_path / "copy", symlinks=True))


@pytest.fixture
def store():
    """A workspace's MLflow client, and its runs from the oldest on."""

    def read(folder=None, uri=None):
        from mlflow import MlflowClient

        client = MlflowClient(uri or f"sqlite:///{folder / 'mlflow.db'}")
        experiments = [experiment.experiment_id for experiment in client.search_experiments()]
        runs = client.search_runs(experiments, order_by=["start_time ASC"])
        return client, [client.get_run(run.info.run_id) for run in runs]

    return read
