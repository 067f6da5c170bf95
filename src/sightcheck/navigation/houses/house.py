"""A house, whether drawn at random or put together by hand, as a scene and as a file."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trimesh

from sightcheck.core.files import atomic_file, write_json
from sightcheck.navigation.houses.parts import DOOR_HEIGHT, STOREY, Door, Furniture, Room, Stairs, Wall
from sightcheck.navigation.houses.solids import Solid, block
from sightcheck.navigation.senses import Point
from sightcheck.navigation.simulator.scene import Scene

OPAQUE, GLASS = 255, 40


@dataclass(frozen=True, slots=True)
class House:
    rooms: tuple[Room, ...]
    doors: tuple[Door, ...] = ()
    walls: tuple[Wall, ...] = ()
    stairs: tuple[Stairs, ...] = ()
    furniture: tuple[Furniture, ...] = ()

    @property
    def named(self) -> dict[str, Furniture]:
        """The furniture, by its names in the scene."""
        return {f"{piece.label}_{number}": piece for number, piece in enumerate(self.furniture)}

    def doors_of(self, room: Room) -> list[Door]:
        return [door for _, openings in room.walls(self.doors) for door in openings]

    def room_at(self, point: Point) -> Room:
        """A flight of stairs belongs to the room at its nearer end."""
        x, y, z = point
        return next(room for room in self.rooms if room.floor == round(y / STOREY) and room.area.holds(x, z))

    def room_of(self, piece: Furniture) -> Room:
        return self.room_at(piece.position)

    def scene(self, name: str = "house") -> Scene:
        return Scene(self._meshes(), {part: piece.label for part, piece in self.named.items()}, name)

    def write(self, path: Path) -> None:
        """A GLB file, and its objects' labels beside it."""
        meshes: dict[str, trimesh.Geometry] = {**self._meshes()}
        with atomic_file(path) as draft:
            draft.write_bytes(trimesh.exchange.gltf.export_glb(trimesh.Scene(meshes)))
        labels = [{"name": name, "label": piece.label} for name, piece in self.named.items()]
        write_json(path.with_suffix(".objects.json"), labels)

    def _meshes(self) -> dict[str, trimesh.Trimesh]:
        shell = [solid for room in self.rooms for solid in room.solids(self.doors, self.stairs)]
        shell += [solid for stairs in self.stairs for solid in stairs.solids()]
        shell += [wall.solid() for wall in self.walls if not wall.glass]
        panes = [wall.solid() for wall in self.walls if wall.glass] + [
            block(area, door.floor * STOREY, door.floor * STOREY + DOOR_HEIGHT, room.paint)
            for room in self.rooms
            for _, openings in room.walls(self.doors)
            for door, area in openings.items()
            if door.glass
        ]
        meshes = {name: _mesh(piece.solids()) for name, piece in self.named.items()}
        return {"shell": _mesh(shell), **meshes} | ({"glass": _mesh(panes, GLASS)} if panes else {})


def _mesh(solids: Iterable[Solid], alpha: int = OPAQUE) -> trimesh.Trimesh:
    vertices, faces = [], []
    colours: list[tuple[int, ...]] = []
    for solid in solids:
        faces.append(solid.faces + len(colours))
        vertices.append(solid.vertices)
        colours += [(*solid.colour, alpha)] * len(solid.vertices)
    # Rounded, so that the file's bytes do not depend on a machine's sines.
    return trimesh.Trimesh(
        np.concatenate(vertices).round(4) + 0.0,
        np.concatenate(faces),
        vertex_colors=np.array(colours, dtype=np.uint8),
        process=False,
    )
