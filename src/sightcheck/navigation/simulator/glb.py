"""A GLB file's meshes, and what its objects are called."""

import json
import re
import struct
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import trimesh
from pydantic import BaseModel, TypeAdapter, ValidationError

from sightcheck.core.errors import InputError

Z_UP_TO_Y_UP = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]], float)
COMPRESSIONS = ("basis", "draco", "meshopt")
NOT_OBJECTS = {"wall", "floor", "ceiling", "roof", "stair", "step", "chunk", "mesh", "node", "geometry"}


class _Listed(BaseModel):
    name: str
    label: str | None = None


def _refuse_compressed(path: Path) -> None:
    """trimesh would draw such a file grey or empty, with no error."""
    with path.open("rb") as file:
        magic, _, _, length, _ = struct.unpack("<4s4I", file.read(20))
        if magic != b"glTF":
            raise ValueError("it does not begin as one")
        extensions = json.loads(file.read(length)).get("extensionsUsed", [])
    for mark in (*extensions, "".join(path.suffixes[-2:])):
        if any(compression in mark for compression in COMPRESSIONS):
            raise InputError(
                f"{path}: compressed scenes ({mark}) cannot be drawn. Use the plain .glb, "
                "which HM3D ships in its `glb` archives."
            )


def read_parts(path: Path, up: str) -> dict[str, trimesh.Trimesh]:
    """Meshes by node name, in the world's frame."""
    try:
        _refuse_compressed(path)
        loaded = trimesh.load_scene(path, file_type="glb", process=False)
    except InputError:
        raise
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
            TypeAdapter(list[_Listed]).validate_json(listed.read_text(encoding="utf-8-sig"))
            if listed
            else [_Listed(name=part.partition("/")[0]) for part in parts]
        )
    except (ValidationError, UnicodeError):
        raise InputError(f'{listed}: expected a JSON list of {{"name": NODE, "label": CATEGORY}}.') from None
    return {one.name: label for one in objects if (label := one.label or label_of(one.name))}
