"""The floors, the robot's track through them, and the places where it crossed from one to the next."""

import math
from dataclasses import dataclass

import numpy as np

from sightcheck.navigation.mapping.floor import NEW_FLOOR, Floor
from sightcheck.navigation.mapping.grid import grown
from sightcheck.navigation.senses import Point, Robot

STOREY = 2.8  # a floor's height above the last, until the robot has walked on it
HEADROOM = 2.5  # things up to this far above a floor are on it
LONGEST_STRIDE = 1.0  # a longer move is a jump, and says nothing of the ground between


@dataclass(frozen=True, slots=True)
class Crossing:
    left: int
    entered: int
    moment: int  # the first point of the track on the floor entered


class Building:
    """Floors are numbered from the first one walked: 1 is above it, and -1 below."""

    def __init__(self, robot: Robot, start: Point) -> None:
        self.robot = robot
        self.number = 0
        self.floors = {0: Floor(robot, start[1], start)}
        self.track = [start]
        self.crossings: list[Crossing] = []
        self.floor.tread(start, start)

    @property
    def floor(self) -> Floor:
        return self.floors[self.number]

    @property
    def on_stairs(self) -> bool:
        return abs(self.track[-1][1] - self.floor.level) > 0.1 and not self._on_the_flat()

    @property
    def slope(self) -> np.ndarray | None:
        """On stairs, their rise a metre along X and Z, by the last few steps."""
        if not self.on_stairs:
            return None
        x, rise, z = np.subtract(self.track[-1], self.track[-4:][0])
        return rise * np.array([x, z]) / max(x * x + z * z, self.robot.step**2)

    def walk_to(self, position: Point) -> None:
        last = self.track[-1]
        if position == last:
            return
        walked = math.dist(last, position) <= max(LONGEST_STRIDE, 2 * self.robot.step)
        self.track.append(position)
        if walked:
            self.floor.tread(last, position)
        if (number := self._floor_under(position[1])) != self.number:
            if number not in self.floors:
                level = self.floor.level + STOREY * (number - self.number) if walked else position[1]
                self.floors[number] = Floor(self.robot, level, position)
            if walked and not any(math.dist(at, position) < 1.5 for _, at in self.exits(self.number)):
                self.crossings.append(Crossing(self.number, number, len(self.track) - 1))
                stride = math.ceil(1.0 / self.robot.step)
                behind = np.array(self.track[-2 * stride :][:stride])
                self.floors[number].ends_at(behind)
                self.floor.ends_at(2 * np.array(position) - behind)
            self.number = number
            self.floor.tread(last if walked else position, position)
        elif not walked:
            self.floor.tread(position, position)
        if self._on_the_flat():
            self.floor.rest_at(position[1])

    def exits(self, number: int) -> list[tuple[Crossing, Point]]:
        touching = (each for each in self.crossings if number in (each.left, each.entered))
        return [(crossing, self.track[crossing.moment]) for crossing in touching]

    def beyond(self, crossing: Crossing, toward: int) -> Point:
        """A point of the track far enough past a crossing that a robot there is on floor `toward`."""
        moment = crossing.moment
        onward = self.track[moment:] if toward == crossing.entered else self.track[moment::-1]
        level = self.floors[toward].level
        past = (point for point in onward if abs(point[1] - level) < abs(onward[0][1] - level) - 0.6)
        # A robot that turned back at once has no such track, so its last step is carried on.
        x, y, z = 3 * np.array(self.track[moment]) - 2 * np.array(self.track[moment - 1])
        return next(past, (x, y, z))

    def is_on_a_flight(self, point: Point) -> bool:
        if abs(self.floors[self.nearest_floor(point[1])].level - point[1]) < 0.1:
            return False
        for floor in self.floors.values():
            cell = floor.cell(point)
            near = tuple(slice(max(middle - 1, 0), middle + 2) for middle in cell)
            if floor.drop[near].sum() >= 3 and floor.level - 2 * STOREY < point[1] < floor.level:
                return True
            if grown(floor.flights[near]).any() and abs(floor.height(cell) - point[1]) < 0.4:
                return True
        return False

    def nearest_floor(self, height: float) -> int:
        return min(self.floors, key=lambda number: abs(self.floors[number].level - height))

    def floor_of(self, point: Point) -> int:
        if self.is_on_a_flight(point):
            return self.nearest_floor(point[1])
        below = [number for number, floor in self.floors.items() if floor.level <= point[1] + 0.25]
        number = max(below, default=min(self.floors))
        above = point[1] - self.floors[number].level
        if -NEW_FLOOR / 2 <= above <= HEADROOM:
            return number
        return number + math.floor((above + STOREY - HEADROOM) / STOREY)

    def _on_the_flat(self) -> bool:
        heights = [point[1] for point in self.track[-5:]]
        return len(heights) == 5 and bool(np.ptp(heights) < 0.05)

    def _floor_under(self, height: float) -> int:
        nearest, away = self.nearest_floor(height), abs(height - self.floor.level)
        rise = height - self.floors[nearest].level
        if abs(rise) > NEW_FLOOR:
            number = nearest + round(rise / STOREY)
            if number not in self.floors:
                return number
        # The margin keeps a robot halfway up a flight from changing floor at every step.
        return nearest if abs(rise) < away - 0.2 else self.number
