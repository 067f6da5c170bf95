import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import grimp

from sightcheck.release.registry import MODEL_REQUIREMENTS

ROOT = Path(__file__).parents[2]


def names(requirements):
    return {re.sub(r"[_.]", "-", re.match(r"[\w.-]+", text)[0].lower()) for text in requirements}


def imported_by(*modules):
    """The distributions that these modules need, or that the whole library does."""
    graph = grimp.build_graph("sightcheck", include_external_packages=True, cache_dir=None)
    used = set().union(*map(graph.find_upstream_modules, modules)) if modules else graph.modules
    # The Habitat script runs in Habitat's own environment.
    used = used - {"sightcheck_client", "habitat", "habitat_extensions"}
    outside = {module.partition(".")[0] for module in used} - sys.stdlib_module_names - {"sightcheck"}
    providers = packages_distributions() | {"pydantic_core": ["pydantic"], "markupsafe": ["jinja2"]}
    return {module: names(providers[module]) for module in outside}


def test_help_imports_no_heavy_library():
    script = "from sightcheck.cli.main import main; main()"
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", script, "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "verify" in done.stdout
    imported = set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))
    assert "typer" in imported
    assert not imported & {"torch", "numpy", "pydantic", "dvc", "mlflow", "PIL", "rich", "tqdm"}


def test_every_imported_library_is_declared_and_pinned():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    declared = names(project["dependencies"] + extras["diffusers"] + extras["ray"] + extras["s3"])
    assert [module for module, providers in imported_by().items() if not providers & declared] == []
    assert declared <= names(re.findall(r"^\w.*", (ROOT / "constraints.txt").read_text(), re.MULTILINE))


def test_the_logged_model_names_every_library_that_it_imports():
    needed = imported_by("sightcheck.verifier.pyfunc")
    assert [module for module, providers in needed.items() if not providers & names(MODEL_REQUIREMENTS)] == []


def test_the_version_is_the_packages(sightcheck):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert sightcheck("--version").out == f"sightcheck {version}\n"
