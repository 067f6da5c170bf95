"""Furniture for a room, placed so that its doors and its middle stay joined."""

from dataclasses import replace
from random import Random

from sightcheck.navigation.houses.catalogue import CATALOGUE
from sightcheck.navigation.houses.house import House
from sightcheck.navigation.houses.parts import SKIN, Furniture, Room
from sightcheck.navigation.houses.solids import AXES, Area, Direction

# The chance of each piece, the largest first. One that finds no place is left out.
CONTENTS: dict[str, dict[str, float]] = {
    "bedroom": {"bed": 1, "wardrobe": 0.8, "lamp": 0.4, "chair": 0.3, "television": 0.2, "plant": 0.2},
    "bathroom": {"toilet": 1, "sink": 1, "bathtub": 0.75, "plant": 0.15},
    "kitchen": {"fridge": 1, "stove": 1, "sink": 0.7, "table": 0.5, "chair": 0.3, "plant": 0.15},
    "living room": {"sofa": 1, "television": 0.9, "bookshelf": 0.4, "plant": 0.6, "lamp": 0.5, "chair": 0.3},
    "dining room": {"table": 1, "plant": 0.5, "lamp": 0.3, "bookshelf": 0.2},
    "office": {"table": 1, "chair": 1, "bookshelf": 0.9, "lamp": 0.4, "sofa": 0.2, "plant": 0.3},
    "hall": {"plant": 0.5, "bookshelf": 0.25, "lamp": 0.3},
}
AISLE = 0.8  # between pieces, but for neighbours along one wall
BESIDE = 0.15
DOORWAY_DEPTH = 1.0  # kept clear on both sides of a door, and around stairs
TRIES = 40


def furnish(room: Room, house: House, rng: Random) -> list[Furniture]:
    inside = room.area.grown(-SKIN - 0.02, -SKIN - 0.02)
    clear = [
        Area(door.x, door.z, door.x, door.z).grown(DOORWAY_DEPTH, DOORWAY_DEPTH)
        for door in house.doors_of(room)
    ]
    if room.kind == "hall":
        clear += [stairs.area.grown(DOORWAY_DEPTH + AISLE / 2, DOORWAY_DEPTH) for stairs in house.stairs]
        clear += [stairs.area.grown(DOORWAY_DEPTH, DOORWAY_DEPTH + AISLE / 2) for stairs in house.stairs]
    taken: list[tuple[Area, Direction | None]] = []  # each with the way that its wall faces
    pieces: list[Furniture] = []
    for label in [label for label, chance in CONTENTS[room.kind].items() if rng.random() < chance]:
        for attempt in range(TRIES):
            piece = _piece(label, room.floor, rng)
            free_standing = (room.kind, label) == ("dining room", "table") and attempt < TRIES // 2
            group = _with_chairs(piece, inside, rng) if free_standing else [_at_wall(piece, inside, rng)]
            area = Area.around(corner for one in group for corner in (one.area[:2], one.area[2:]))
            wall = None if free_standing else piece.facing
            if (
                _leaves_aisles(area, wall, inside)
                and all(area.gap(zone) > 0 for zone in clear)
                and all(area.gap(other) > (BESIDE if wall == its else AISLE) for other, its in taken)
            ):
                taken.append((area, wall))
                pieces += group
                break
    return pieces


def _piece(label: str, floor: int, rng: Random) -> Furniture:
    stretch = (rng.uniform(0.85, 1.15), rng.uniform(0.92, 1.08), rng.uniform(0.92, 1.08))
    return Furniture(
        label, 0, 0, floor, rng.choice(list(AXES)), rng.choice(CATALOGUE[label].colours), stretch
    )


def _at_wall(piece: Furniture, inside: Area, rng: Random) -> Furniture:
    room = inside.grown(piece.area.x0, piece.area.z0)  # where its middle can be
    x = {"+x": room.x0, "-x": room.x1}.get(piece.facing, rng.uniform(room.x0, room.x1))
    z = {"+z": room.z0, "-z": room.z1}.get(piece.facing, rng.uniform(room.z0, room.z1))
    return replace(piece, x=x, z=z)


def _with_chairs(table: Furniture, inside: Area, rng: Random) -> list[Furniture]:
    x, z = rng.uniform(inside.x0 + 1.4, inside.x1 - 1.4), rng.uniform(inside.z0 + 1.4, inside.z1 - 1.4)
    chair = _piece("chair", table.floor, rng)
    away = (table.size[2] + chair.size[2]) / 2 + 0.02
    chairs = [
        replace(chair, x=x - dx * away + dz * side, z=z - dz * away + dx * side, facing=facing)
        for facing, (dx, dz) in AXES.items()
        if facing[1] == table.facing[1]
        for side in rng.choice(([0.0], [-0.32, 0.32]))
    ]
    return [replace(table, x=x, z=z), *chairs]


def _leaves_aisles(area: Area, wall: Direction | None, inside: Area) -> bool:
    """There is room to pass in front of a piece at a wall, and all round one that stands free."""
    gaps = {
        "+x": inside.x1 - area.x1,
        "-x": area.x0 - inside.x0,
        "+z": inside.z1 - area.z1,
        "-z": area.z0 - inside.z0,
    }
    return (gaps[wall] if wall else min(gaps.values())) > AISLE
