"""Floor plans: rooms, the doors between them, and stairs."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, combinations, pairwise
from random import Random

from scipy.cluster.hierarchy import DisjointSet

from sightcheck.navigation.houses.furnishing import furnish
from sightcheck.navigation.houses.house import House
from sightcheck.navigation.houses.parts import BANISTER, RUN, SKIN, STAIR_WIDTH, Door, Room, Stairs
from sightcheck.navigation.houses.solids import AXES, Area, Colour

ROOM_SIDE = (3.0, 5.5)
LANDING = 1.4
EXTRA_DOORS = 0.3  # the chance of a door where the rooms are joined another way already
JAMB = 0.3  # the least wall beside a door
NEEDED = ("living room", "kitchen", "bedroom", "bathroom")
OPTIONAL = ("dining room", "office", "bedroom", "bathroom")
PAINTS = (
    (226, 220, 206),
    (200, 214, 224),
    (206, 220, 200),
    (230, 210, 196),
    (222, 214, 178),
    (208, 202, 216),
)
FLOORINGS = ((172, 138, 100), (140, 108, 80), (196, 176, 142), (158, 156, 152), (128, 136, 146))


def draw_house(rng: Random, floors: int) -> House:
    rooms, stairs = _one_floor(rng) if floors == 1 else _two_floors(rng)
    rooms, stairs = _turned(rooms, stairs, rng)
    rooms = [replace(room, paint=_tint(PAINTS, rng), flooring=_tint(FLOORINGS, rng)) for room in rooms]
    bare = House(tuple(rooms), tuple(_doors(rooms, rng)), stairs=tuple(stairs))
    return replace(bare, furniture=tuple(piece for room in rooms for piece in furnish(room, bare, rng)))


def _one_floor(rng: Random) -> tuple[list[Room], list[Stairs]]:
    """Two rows of rooms, back to back or with a hall between."""
    count = rng.randint(4, 7)
    hall = rng.uniform(1.6, 2.1) if count > 4 and rng.random() < 0.5 else 0.0
    kinds = [*NEEDED, *rng.sample(OPTIONAL, count - len(NEEDED) - bool(hall))]
    rng.shuffle(kinds)
    front, back = kinds[: len(kinds) // 2], kinds[len(kinds) // 2 :]
    length = _length(front, back, 0, rng)
    rooms = _row(front, length, -rng.uniform(3.3, 5), 0, 0, rng)
    rooms += _row(back, length, hall, hall + rng.uniform(3.3, 5), 0, rng)
    return rooms + [Room("hall", 0, 0, length, hall)] * bool(hall), []


def _two_floors(rng: Random) -> tuple[list[Room], list[Stairs]]:
    """On each floor, a row of rooms along a hall that holds the stairs."""
    below, above = list(NEEDED[:2]), list(NEEDED[2:])
    if rng.random() < 0.7:
        rng.choice((below, above)).append(rng.choice(OPTIONAL))
    length = _length(below, above, RUN + 2 * LANDING + 0.2, rng)
    hall, depth = STAIR_WIDTH + rng.uniform(1.6, 2.0), rng.uniform(3.5, 5)
    rooms = []
    for floor, kinds in enumerate((below, above)):
        rng.shuffle(kinds)
        rooms += [*_row(kinds, length, -depth, 0, floor, rng), Room("hall", 0, 0, length, hall, floor)]
    foot = rng.uniform(LANDING, length - RUN - LANDING)
    return rooms, [Stairs(foot, hall - SKIN - BANISTER - STAIR_WIDTH / 2)]


def _length(one: Sequence[str], other: Sequence[str], least: float, rng: Random) -> float:
    fewer, more = sorted((len(one), len(other)))
    return rng.uniform(max(least, more * (ROOM_SIDE[0] + 0.3)), fewer * (ROOM_SIDE[1] - 0.3))


def _row(kinds: Sequence[str], length: float, z0: float, z1: float, floor: int, rng: Random) -> list[Room]:
    while True:
        widths = [rng.uniform(*ROOM_SIDE) for _ in kinds[1:]]
        if ROOM_SIDE[0] <= length - sum(widths) <= ROOM_SIDE[1]:
            spans = pairwise([0, *accumulate(widths), length])
            return [Room(kind, x0, z0, x1, z1, floor) for kind, (x0, x1) in zip(kinds, spans, strict=True)]


def _turned(rooms: list[Room], stairs: list[Stairs], rng: Random) -> tuple[list[Room], list[Stairs]]:
    """One of the plan's eight turns and mirror images, so that no direction is special."""
    flip_x, flip_z, swap = rng.choice((1, -1)), rng.choice((1, -1)), rng.random() < 0.5

    def move(x: float, z: float) -> tuple[float, float]:
        return (z * flip_z, x * flip_x) if swap else (x * flip_x, z * flip_z)

    towards = next(name for name, axis in AXES.items() if axis == move(*AXES["+x"]))
    areas = [Area.around([move(room.x0, room.z0), move(room.x1, room.z1)]) for room in rooms]
    return (
        [Room(room.kind, *area, room.floor) for room, area in zip(rooms, areas, strict=True)],
        [Stairs(*move(one.x, one.z), towards) for one in stairs],
    )


def _doors(rooms: Sequence[Room], rng: Random) -> list[Door]:
    """Every room can be reached. Halls are joined first, and bathrooms last, so that few are passages."""
    pairs = [(one, other) for one, other in combinations(rooms, 2) if one.floor == other.floor]
    rng.shuffle(pairs)
    pairs.sort(key=lambda pair: sum({"hall": -2, "bathroom": 1}.get(room.kind, 0) for room in pair))
    joined, doors = DisjointSet(rooms), []
    for one, other in pairs:
        if door := _door_between(one, other, rng):
            extra = "bathroom" not in (one.kind, other.kind) and rng.random() < EXTRA_DOORS
            if joined.merge(one, other) or extra:
                doors.append(door)
    return doors


def _door_between(one: Room, other: Room, rng: Random) -> Door | None:
    x0, z0 = max(one.x0, other.x0), max(one.z0, other.z0)
    x1, z1 = min(one.x1, other.x1), min(one.z1, other.z1)
    width = rng.uniform(1.0, 1.3)
    edge = width / 2 + JAMB
    if z0 == z1 and x1 - x0 > 2 * edge:
        return Door(rng.uniform(x0 + edge, x1 - edge), z0, one.floor, width)
    if x0 == x1 and z1 - z0 > 2 * edge:
        return Door(x0, rng.uniform(z0 + edge, z1 - edge), one.floor, width)
    return None


def _tint(colours: Sequence[Colour], rng: Random) -> Colour:
    red, green, blue = (channel + rng.randint(-8, 8) for channel in rng.choice(colours))
    return red, green, blue
