"""Rays against triangles, through Embree."""

from typing import NamedTuple

import numpy as np

from sightcheck.core.errors import SightcheckError


class Hits(NamedTuple):
    face: np.ndarray  # -1 for a miss
    distance: np.ndarray  # in lengths of the ray's direction
    u: np.ndarray  # the weights of the face's second and third corners
    v: np.ndarray


def normals_of(triangles: np.ndarray) -> np.ndarray:
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    return normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(min=1e-20)


class Caster:
    def __init__(self, triangles: np.ndarray) -> None:
        try:
            from embreex.mesh_construction import TriangleMesh
            from embreex.rtcore_scene import EmbreeScene
        except ImportError:
            raise SightcheckError(
                "The simulator needs embreex: run `pip install embreex`. ARM Linux has no wheel of it, so "
                "there install sightcheck in an x86-64 container (`docker run --platform linux/amd64`)."
            ) from None
        self._embree = EmbreeScene(robust=True)  # or rays slip between neighbouring triangles
        corners = np.ascontiguousarray(triangles.reshape(-1, 3), np.float32)
        TriangleMesh(self._embree, corners, np.arange(len(corners), dtype=np.int32).reshape(-1, 3))

    def cast(self, origins: np.ndarray, directions: np.ndarray, limit: float = 1e9) -> Hits:
        """One origin or one direction may serve all the rays."""
        origins, directions = (
            np.array(side, np.float32, order="C") for side in np.broadcast_arrays(origins, directions)
        )
        hits = self._embree.run(origins, directions, dists=np.full(len(origins), limit, np.float32), output=1)
        return Hits(hits["primID"], hits["tfar"], hits["u"], hits["v"])
