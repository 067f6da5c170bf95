"""The parts of a house, and the solids that each is built from. Lengths are in metres."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sightcheck.navigation.houses.catalogue import CATALOGUE, COLOURS
from sightcheck.navigation.houses.solids import AXES, Area, Colour, Direction, Solid, block, cone, sheet
from sightcheck.navigation.senses import Point

STOREY, CEILING, DOOR_HEIGHT = 2.8, 2.6, 2.1
SKIN = 0.05  # each room lines its own side of a wall, so a shared wall is twice this
RISERS, TREAD, STAIR_WIDTH = 16, 0.28, 1.2
RUN = RISERS * TREAD
BANISTER, BANISTER_HEIGHT = 0.06, 0.9
PLASTER: Colour = (226, 220, 206)
BOARDS: Colour = (172, 138, 100)
STEPS: tuple[Colour, Colour] = ((150, 110, 72), (166, 126, 86))


@dataclass(frozen=True, slots=True)
class Door:
    """An opening in every room's wall that passes through its point."""

    x: float
    z: float
    floor: int = 0
    width: float = 1.1
    glass: bool = False  # a pane closes it


@dataclass(frozen=True, slots=True)
class Wall:
    """Free-standing, along x or along z."""

    x0: float
    z0: float
    x1: float
    z1: float
    floor: int = 0
    glass: bool = False
    height: float = CEILING

    def solid(self) -> Solid:
        area, level = Area.around([(self.x0, self.z0), (self.x1, self.z1)]), self.floor * STOREY
        return block(area.grown(SKIN, SKIN), level, level + self.height, PLASTER)


@dataclass(frozen=True, slots=True)
class Room:
    kind: str
    x0: float
    z0: float
    x1: float
    z1: float
    floor: int = 0
    paint: Colour = PLASTER
    flooring: Colour = BOARDS

    @property
    def area(self) -> Area:
        return Area(self.x0, self.z0, self.x1, self.z1)

    def solids(self, doors: Sequence[Door], stairs: Sequence["Stairs"]) -> Iterator[Solid]:
        level = self.floor * STOREY
        for area in _cut(self.area, [one.area for one in stairs if one.floor == self.floor - 1]):
            yield sheet(area, level, self.flooring, up=True)
        for area in _cut(self.area, [one.area for one in stairs if one.floor == self.floor]):
            yield sheet(area, level + CEILING, COLOURS["white"], up=False)
        for wall, openings in self.walls(doors):
            yield block(wall, level + DOOR_HEIGHT, level + STOREY, self.paint)
            for area in _cut(wall, list(openings.values())):
                yield block(area, level, level + DOOR_HEIGHT, self.paint)

    def walls(self, doors: Sequence[Door]) -> Iterator[tuple[Area, dict[Door, Area]]]:
        """Each wall, with the stretch that each of its doors takes out."""
        for wall in self.area.without(self.area.grown(-SKIN, -SKIN)):
            along_x = wall.x1 - wall.x0 > wall.z1 - wall.z0
            openings = {
                door: wall._replace(x0=door.x - door.width / 2, x1=door.x + door.width / 2)
                if along_x
                else wall._replace(z0=door.z - door.width / 2, z1=door.z + door.width / 2)
                for door in doors
                if door.floor == self.floor and wall.grown(SKIN, SKIN).holds(door.x, door.z)
            }
            yield wall, openings


@dataclass(frozen=True, slots=True)
class Stairs:
    """A straight flight to the floor above. Its point is the middle of the lowest riser."""

    x: float
    z: float
    towards: Direction = "+x"
    floor: int = 0

    @property
    def area(self) -> Area:
        (x, z), half = AXES[self.towards], STAIR_WIDTH / 2
        line = Area.around([(self.x, self.z), (self.x + x * RUN, self.z + z * RUN)])
        return line.grown(abs(z) * half, abs(x) * half)

    def solids(self) -> Iterator[Solid]:
        half, outer, rail = STAIR_WIDTH / 2, STAIR_WIDTH / 2 + BANISTER, STOREY + BANISTER_HEIGHT
        solids = [block(Area(-outer, -BANISTER, outer, 0), CEILING, rail, PLASTER)]
        for step in range(RISERS):
            start, end, top = step * TREAD, (step + 1) * TREAD, (step + 1) * STOREY / RISERS
            solids.append(block(Area(-half, start, half, end), 0, top, STEPS[step % 2]))
            for left in (-outer, half):
                side = Area(left, start, left + BANISTER, end)
                solids.append(block(side, 0, min(top + BANISTER_HEIGHT, CEILING), PLASTER))
        solids += [block(Area(x, 0, x + BANISTER, RUN), CEILING, rail, PLASTER) for x in (-outer, half)]
        return (one.placed((1, 1, 1), self.towards, (self.x, self.floor * STOREY, self.z)) for one in solids)


@dataclass(frozen=True, slots=True)
class Furniture:
    label: str  # a name in the catalogue
    x: float  # of its middle
    z: float
    floor: int = 0
    facing: Direction = "+z"
    colour: str | None = None  # None is the design's first
    stretch: tuple[float, float, float] = (1, 1, 1)

    @property
    def position(self) -> Point:
        return self.x, self.floor * STOREY, self.z

    @property
    def size(self) -> tuple[float, ...]:
        return tuple(a * b for a, b in zip(CATALOGUE[self.label].size, self.stretch, strict=True))

    @property
    def area(self) -> Area:
        width, _, depth = self.size
        x, z = (width, depth) if "z" in self.facing else (depth, width)
        return Area(self.x, self.z, self.x, self.z).grown(x / 2, z / 2)

    def solids(self) -> Iterator[Solid]:
        design = CATALOGUE[self.label]
        for across, up, front, colour, taper in design.parts:
            area = Area(across[0], front[0], across[1], front[1])
            paint = COLOURS[colour or self.colour or design.colours[0]]
            solid = cone(area, *up, paint, *taper) if taper else block(area, *up, paint)
            yield solid.placed(self.size, self.facing, self.position)


def _cut(area: Area, holes: Sequence[Area]) -> list[Area]:
    areas = [area]
    for hole in holes:
        areas = [rest for one in areas for rest in one.without(hole)]
    return areas
