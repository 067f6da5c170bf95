import numpy as np
import pytest
import trimesh

from sightcheck.navigation.simulator.scene import Scene


def block(low, high, colour=(200, 200, 200, 255)):
    mesh = trimesh.creation.box(bounds=[low, high])
    mesh.visual.face_colors = colour
    return mesh


@pytest.fixture(name="block", scope="session")
def block_fixture():
    return block


@pytest.fixture(scope="session")
def room():
    """6 m square. A sheet with no thickness runs along x = 3 up to z = 4, and glass shuts a plant away."""
    sheet = trimesh.Trimesh([[3, 0, 0], [3, 0, 4], [3, 2.5, 4], [3, 2.5, 0]], [[0, 1, 2], [0, 2, 3]])
    parts = {
        "floor": block((0, -0.1, 0), (6, 0, 6)),
        "roof": block((-0.5, 2.5, -0.5), (6.5, 2.6, 6.5)),
        "north": block((0, 0, -0.1), (6, 2.5, 0)),
        "sheet": sheet,
        "glass": block((3, 0, 1.49), (6, 2.5, 1.51), (200, 220, 255, 60)),
        "plant": block((4.3, 0, 0.3), (4.7, 1.2, 0.7), (0, 200, 0, 255)),
        "bed": block((0.2, 0, 0.2), (0.8, 0.6, 1), (200, 0, 0, 255)),
        "bed/head": block((0.2, 0, 0.1), (0.8, 1, 0.2), (200, 0, 0, 255)),
    }
    return Scene(parts, {"plant": "plant", "bed": "bed"}, "room")


@pytest.fixture(scope="session")
def storeys():
    """Ten steps rise 1.8 m over 2.8 m along +x, to a landing that runs back over the ground floor."""
    parts = {
        "ground": block((-2, -0.1, 0), (2.8, 0, 3)),
        "landing": block((2.8, 1.7, 0), (4, 1.8, 3)),
        "upstairs": block((-2, 1.7, 1.5), (2.8, 1.8, 3)),
    }
    for step in np.arange(10):
        parts[f"step{step}"] = block((0.28 * step, 0, 0), (0.28 * step + 0.28, 0.18 * step + 0.18, 1.2))
    return Scene(parts)
