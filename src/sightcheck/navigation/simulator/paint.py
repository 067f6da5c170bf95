"""The colours of a scene's triangles: textures, materials and vertex colours."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image
from trimesh import Trimesh
from trimesh.visual.color import to_rgba
from trimesh.visual.material import PBRMaterial

from sightcheck.core.errors import InputError

GLASS_ALPHA = 128
MOST_TEXELS = 1_000_000_000
TEXTURE_FORMATS = ("JPEG", "PNG", "WEBP")  # glTF's own. Pillow decodes some others by running a program.


def _visual(mesh: Trimesh) -> Any:
    """Its class, and so its fields, depend on whether the mesh has a material."""
    return mesh.visual


def _material(mesh: Trimesh) -> PBRMaterial | None:
    material = getattr(mesh.visual, "material", None)
    return material if material is None or isinstance(material, PBRMaterial) else material.to_pbr()


def corner_colours(mesh: Trimesh) -> np.ndarray:
    """RGBA bytes, faces x 3 x 4. A texture multiplies them."""
    visual, shape = _visual(mesh), (len(mesh.faces), 3, 4)
    if material := _material(mesh):
        factor = material.baseColorFactor
        colour = np.full(4, 255, np.uint8) if factor is None else np.array(factor)
        if material.alphaMode in ("OPAQUE", "MASK"):
            colour[3] = 255
        if (tints := visual.vertex_attributes.get("color")) is not None:
            return (to_rgba(tints)[mesh.faces] * (colour / 255)).astype(np.uint8)
        return np.broadcast_to(colour, shape)
    if visual.kind == "vertex":
        return np.asarray(visual.vertex_colors)[mesh.faces]
    return np.broadcast_to(np.asarray(visual.face_colors)[:, None], shape)


def _texture(mesh: Trimesh) -> Image.Image | None:
    material = _material(mesh)
    return material.baseColorTexture if material and _visual(mesh).uv is not None else None


def _texels(texture: Image.Image, room: int, name: str) -> np.ndarray:
    if texture.format not in (None, *TEXTURE_FORMATS):
        raise InputError(f"{name}: a texture is {texture.format}. Export the scene with JPEG or PNG.")
    if texture.width * texture.height > room:
        raise InputError(f"{name}: its textures have over {MOST_TEXELS:,} pixels. Scale them down.")
    try:
        return np.asarray(texture.convert("RGB"))[::-1].reshape(-1, 3)
    except (OSError, SyntaxError) as error:
        raise InputError(f"{name}: a texture is damaged ({error}).") from None


class Paint:
    """All the textures lie end to end, so that one look-up colours a whole frame."""

    def __init__(self, meshes: Sequence[Trimesh], faces: np.ndarray, name: str) -> None:
        texels, sheets = [np.full((1, 3), 255, np.uint8)], {id(None): (0, 1, 1)}
        places, sheet_of_face = [], []
        for mesh in meshes:
            texture = _texture(mesh)
            if texture is not None and id(texture) not in sheets:
                sheets[id(texture)] = (taken := sum(map(len, texels)), *texture.size)
                texels.append(_texels(texture, MOST_TEXELS - taken, name))
            count = len(mesh.faces)
            places.append(np.zeros((count, 3, 2)) if texture is None else _visual(mesh).uv[mesh.faces])
            sheet_of_face.append(np.broadcast_to(sheets[id(texture)], (count, 3)))
        self._texels = np.concatenate(texels)
        self._sheets = np.concatenate(sheet_of_face)[faces]
        colours = np.concatenate([corner_colours(mesh)[..., :3] for mesh in meshes]) / 255
        corners = np.concatenate([np.concatenate(places), colours], axis=2)[faces].astype(np.float32)
        self._first, self._second, self._third = (corners[:, index].copy() for index in range(3))
        self._second -= self._first
        self._third -= self._first

    def at(self, face: np.ndarray, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        """RGB from 0 to 255."""
        blend = self._first.take(face, axis=0)
        blend += self._second.take(face, axis=0) * u[:, None]
        blend += self._third.take(face, axis=0) * v[:, None]
        start, width, height = self._sheets.take(face, axis=0).T
        across = np.floor(blend[:, 0] * width).astype(int) % width
        up = np.floor(blend[:, 1] * height).astype(int) % height
        return self._texels.take(start + up * width + across, axis=0) * blend[:, 2:]
