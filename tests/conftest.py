import os
import time
from pathlib import Path

import pytest
from hypothesis import settings

import sightcheck  # noqa: F401  (switches telemetry off before any test imports a library)

pytest_plugins = [f"tests.plugins.{file.stem}" for file in sorted(Path(__file__).parent.glob("plugins/*.py"))]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Tests must never write to the tracking server of whoever runs them.
os.environ.pop("MLFLOW_TRACKING_URI", None)

SLOWEST_FIRST = ("cli", "flows", "training", "verifier", "release", "docs", "server", "evaluation")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A folder's tests share fixtures, so one process takes them all. Short folders last level the end."""

    def folder(item):
        return item.path.relative_to(Path(__file__).parent).parts[0]

    for item in items:
        item.add_marker(pytest.mark.xdist_group(folder(item)))
    items.sort(key=lambda item: (*SLOWEST_FIRST, folder(item)).index(folder(item)))


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("PyTorch finds no GPU")
        torch.backends.cudnn.allow_tf32 = False  # or float32 convolutions would not match the CPU's


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public sample data."""
    folder = os.environ.get("SIGHTCHECK_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("SIGHTCHECK_TEST_DATA does not name the folder of public sample data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def until():
    """Waits for a condition to hold, and gives its value. A long wait asks less often."""

    def wait(condition):
        started = time.monotonic()
        while not (value := condition()):
            waited = time.monotonic() - started
            assert waited < 900, "it never came to hold"
            time.sleep(min(0.02 + waited / 10, 1))
        return value

    return wait
