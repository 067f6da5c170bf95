"""What a GLB file would cost to load, read from its header before any of it is."""

import struct
from pathlib import Path

from pydantic import BaseModel, Field, NonNegativeInt

from sightcheck.core.errors import InputError

MOST_BYTES, MOST_HEADER_BYTES = 2**30, 2**26
MOST_TRIANGLES = 10_000_000
COMPRESSIONS = ("basis", "draco", "meshopt")


class _Accessor(BaseModel):
    count: NonNegativeInt


class _Primitive(BaseModel):
    attributes: dict[str, int] = {}
    indices: int | None = None


class _Mesh(BaseModel):
    primitives: list[_Primitive] = []


class _Node(BaseModel):
    mesh: int | None = None


class _Header(BaseModel):
    extensions_used: list[str] = Field([], alias="extensionsUsed")
    accessors: list[_Accessor] = []
    meshes: list[_Mesh] = []
    nodes: list[_Node] = []

    @property
    def triangles(self) -> int:
        """A small file may place one mesh many times, or declare long arrays that it does not store."""
        counts = [accessor.count for accessor in self.accessors]
        each = [
            sum(
                max(
                    (counts[at] for at in (one.indices, *one.attributes.values()) if at is not None),
                    default=0,
                )
                for one in mesh.primitives
            )
            for mesh in self.meshes
        ]
        placed = sum(each[node.mesh] for node in self.nodes if node.mesh is not None)
        return max(placed // 3, sum(counts) // 15)  # at most five arrays for each of three corners


def require_loadable(path: Path) -> None:
    """Raises ValueError or another of a parser's errors for what is no GLB file."""
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path}: larger than the limit of {MOST_BYTES >> 30} GiB. Simplify the scene.")
    with path.open("rb") as file:
        magic, _, _, length, _ = struct.unpack("<4s4I", file.read(20))
        if magic != b"glTF":
            raise ValueError("it does not begin as one")
        if length > MOST_HEADER_BYTES:
            raise InputError(f"{path}: its JSON header is over the limit of {MOST_HEADER_BYTES >> 20} MiB.")
        header = _Header.model_validate_json(file.read(length))
    # trimesh would draw a compressed file grey or empty, with no error.
    for mark in (*header.extensions_used, "".join(path.suffixes[-2:])):
        if any(compression in mark for compression in COMPRESSIONS):
            raise InputError(
                f"{path}: compressed scenes ({mark}) cannot be drawn. Use the plain .glb, "
                "which HM3D ships in its `glb` archives."
            )
    if (triangles := header.triangles) > MOST_TRIANGLES:
        raise InputError(
            f"{path}: it has {triangles:,} triangles, and the limit is {MOST_TRIANGLES:,}. Simplify it."
        )
