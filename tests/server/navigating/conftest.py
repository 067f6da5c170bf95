import importlib
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from sightcheck.navigation import clients
from sightcheck.navigation.houses.house import House
from sightcheck.navigation.houses.parts import Door, Furniture, Room
from sightcheck.navigation.senses import Pose


@pytest.fixture(scope="session")
def flat():
    """Two rooms, and a start from which the bed cannot be seen."""
    rooms = Room("kitchen", 0, 0, 4, 4), Room("bedroom", 4, 0, 8, 4)
    furniture = Furniture("bed", 6.6, 2.8), Furniture("fridge", 0.6, 0.6)
    scene = House(rooms=rooms, doors=(Door(4, 1),), furniture=furniture).scene()
    return SimpleNamespace(scene=scene, start=Pose((2.0, 0.0, 3.0), 1.0))


@pytest.fixture(scope="module")
def server(serving):
    with serving(None, token="open sesame", navigation_only=True) as running:
        running.http.headers["Authorization"] = "Bearer open sesame"
        yield running


@pytest.fixture
def shipped(monkeypatch):
    """The two files, imported as a robot's program would."""
    monkeypatch.syspath_prepend(Path(clients.__file__).parent)
    monkeypatch.setenv("SIGHTCHECK_TOKEN", "open sesame")
    yield SimpleNamespace(
        client=importlib.import_module("sightcheck_client"),
        habitat=importlib.import_module("sightcheck_habitat"),
    )
    del sys.modules["sightcheck_client"], sys.modules["sightcheck_habitat"]
