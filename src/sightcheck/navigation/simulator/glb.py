"""A GLB file's meshes, and what its objects are called."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import trimesh
from pydantic import BaseModel, TypeAdapter, ValidationError

from sightcheck.core.errors import InputError
from sightcheck.core.reading.faults import first_fault
from sightcheck.core.reading.text import MAX_SMALL_FILE_BYTES, read_text
from sightcheck.navigation.simulator.glb_limits import require_loadable

Z_UP_TO_Y_UP = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]], float)
NOT_OBJECTS = {"wall", "floor", "ceiling", "roof", "stair", "step", "chunk", "mesh", "node", "geometry"}


class _Listed(BaseModel):
    name: str
    label: str | None = None


def read_parts(path: Path, up: str) -> dict[str, trimesh.Trimesh]:
    """Meshes by node name, in the world's frame."""
    try:
        require_loadable(path)
        loaded = trimesh.load_scene(path, file_type="glb", process=False)
    except (InputError, MemoryError):
        raise
    except ValidationError as error:
        raise InputError(f"{path}: this is not a whole GLB file ({first_fault(error)}).") from None
    except Exception as error:  # trimesh raises whatever its parser trips over
        raise InputError(f"{path}: this is not a whole GLB file ({error}).") from None
    parts = {}
    for node in loaded.graph.nodes_geometry:
        placement, geometry = loaded.graph[node]
        mesh = loaded.geometry[geometry]
        if not isinstance(mesh, trimesh.Trimesh):
            continue
        if mesh.metadata.get("from_gltf_primitive"):  # one material of a node that has several
            node = f"{loaded.graph.transforms.parents[node]}/{geometry}"
        placement = Z_UP_TO_Y_UP @ placement if up == "z" else placement
        vertices = trimesh.transform_points(mesh.vertices, placement)
        # Placed copies share one visual, since Trimesh.copy would copy its textures.
        parts[str(node)] = trimesh.Trimesh(vertices, mesh.faces, visual=mesh.visual, process=False)
    return dict(sorted(parts.items()))


def label_of(name: str) -> str:
    """`CoffeeTableB_01` is a coffee table. Parts of the building get an empty label."""
    words = [word.lower() for word in re.findall(r"[A-Z]{2,}(?![a-z])|[A-Z]?[^\W\d_A-Z]+", name)]
    building = words and (words[-1].removesuffix("s") in NOT_OBJECTS or "chunk" in words)
    return "" if building else " ".join(words)


def read_labels(listed: Path | None, parts: Iterable[str]) -> dict[str, str]:
    """Labels by object name: those that the file lists, or with no file those of the nodes."""
    try:
        objects = (
            TypeAdapter(list[_Listed]).validate_json(read_text(listed, MAX_SMALL_FILE_BYTES))
            if listed
            else [_Listed(name=part.partition("/")[0]) for part in parts]
        )
    except ValidationError as error:
        raise InputError(
            f'{listed}: expected a JSON list of {{"name": NODE, "label": CATEGORY}} ({first_fault(error)}).'
        ) from None
    return {one.name: label for one in objects if (label := one.label or label_of(one.name))}
