"""The robot's own map, and what can be asked of it. Every question is from the latest pose."""

import math

import numpy as np

from sightcheck.core.errors import InputError
from sightcheck.navigation.mapping.building import Building
from sightcheck.navigation.mapping.bumps import note_bump
from sightcheck.navigation.mapping.floor import Floor
from sightcheck.navigation.mapping.frontiers import Frontier, frontiers_on
from sightcheck.navigation.mapping.grid import CELL, Cell, cells_of, place_of
from sightcheck.navigation.mapping.pictures import FloorPicture, picture_of
from sightcheck.navigation.mapping.points import to_world
from sightcheck.navigation.mapping.scan import LONGEST_VIEW, scan
from sightcheck.navigation.mapping.walks import in_sight, nearest_beside, walks_on
from sightcheck.navigation.senses import Observation, Point, Pose, Robot

WIDEST = 100.0  # metres from the start, along X or Z
TALLEST = 15.0
FURTHEST_START = 1e7
TOUCHING = 0.45  # the nearest that a cell with room for the robot may be to a surface


class Map:
    pose: Pose
    building: Building

    def __init__(self, robot: Robot) -> None:
        self.robot = robot
        self._started = False

    def update(self, observation: Observation) -> None:
        """Takes every observation, since poses and collisions teach it too."""
        pose = observation.pose
        self._check(pose)
        if not self._started:
            self.pose, self.building, self._started = pose, Building(self.robot, pose.position), True
        before, self.pose = self.pose, pose
        self.building.walk_to(pose.position)
        floor = self.building.floor
        if observation.depth is not None:
            floor.add(
                scan(observation.depth, pose, self.robot, floor.level, self.building.slope), pose.position[1]
            )
        if observation.collided:
            note_bump(floor, before, pose)

    @property
    def floor(self) -> int:
        """0 is the floor that the robot started on, 1 the one above, and -1 the one below."""
        return self.building.number

    @property
    def on_stairs(self) -> bool:
        return self.building.on_stairs

    def floor_of(self, point: Point) -> int:
        """For feet or for a point on an object. It may be a floor that the robot has not been on."""
        return self.building.floor_of(point)

    def holds(self, point: Point) -> bool:
        """Whether the point is within the map's limits."""
        away = np.abs(np.subtract(point, self.building.track[0]))
        return bool((away <= (WIDEST, TALLEST, WIDEST)).all())

    def frontiers(self) -> list[Frontier]:
        """Of every floor that the robot can walk to, nearest first."""
        found = []
        for number in self.building.floors:
            if walks := walks_on(self.building, number, optimistic=False):
                found += frontiers_on(self.building, number, walks.costs)
        return sorted(found, key=lambda frontier: frontier.cost)

    def distance(self, points: Point | np.ndarray, within: float = 0.0, optimistic: bool = False) -> float:
        """The shortest walk to within `within` of any of the points, with no wall between, or infinity.

        It crosses only floor that was seen, unless `optimistic`. Points may lie on an object.
        """
        found = self._beside(points, max(within, TOUCHING), optimistic, closeness=float(within < TOUCHING))
        return math.inf if found is None else found[2] + max(found[3] - within, 0.0)

    def reachable(self, point: Point, within: float = 0.5) -> bool:
        """Whether a way may exist, counting unseen floor as free."""
        return any(math.isfinite(self.distance(point, within, optimistic)) for optimistic in (False, True))

    def stand_near(self, points: np.ndarray, reach: float = 0.7) -> Point | None:
        """The nearest place by foot that has one of the points within reach and in sight."""
        for optimistic in (False, True):
            if found := self._beside(points, reach, optimistic):
                return found[0].point(found[1])
        return None

    def visible(self, start: Point, end: Point) -> bool:
        """Whether they are on one floor, with no known wall or glass between."""
        number = self.floor_of(start)
        if number != self.floor_of(end) or number not in self.building.floors:
            return False
        return bool(in_sight(self.building.floors[number], place_of(start)[None], place_of(end)[None])[0])

    def unseen(self, heading: float) -> float:
        """The square metres of unmapped floor that a frame at this heading could show."""
        floor, half = self.building.floor, math.radians(self.robot.view_degrees) / 2
        angles = np.linspace(-half, half, 19)[1:-1, None]
        ranges = np.arange(CELL, min(self.robot.max_depth - 2 * CELL, LONGEST_VIEW), CELL)
        places = to_world(Pose(self.pose.position, heading), ranges * np.cos(angles), ranges * np.sin(angles))
        rays = floor.index(cells_of(places))
        # Walls are mapped from scattered points, so it is their margin that stops a ray.
        stopped = ~floor.passable[rays] & (ranges > 0.45) | floor.blocked[rays]
        hidden = np.logical_or.accumulate(stopped, axis=1)
        return float(((~hidden & ~floor.seen[rays]) * ranges).sum() * CELL * 2 * half / len(angles))

    def pictures(self) -> list[FloorPicture]:
        floors = self.building.floors if self._started else {}
        return [picture_of(floors[number], number) for number in sorted(floors)]

    def _beside(
        self, points: Point | np.ndarray, within: float, optimistic: bool, closeness: float = 0.0
    ) -> tuple[Floor, Cell, float, float] | None:
        """The floor and cell to stand in, the walk there, and the gap that is left."""
        points = np.asarray(points, dtype=float).reshape(-1, 3)
        if not len(points):
            return None
        x, y, z = points[np.argsort(points[:, 1])[len(points) // 4]]
        if not self.holds((x, y, z)) or (number := self.floor_of((x, y, z))) not in self.building.floors:
            return None
        floor = self.building.floors[number]
        if optimistic:
            floor.cover(cells_of(np.array([[x, z]])))

        def search(optimistic: bool, over_barriers: bool) -> tuple[Floor, Cell, float, float] | None:
            walks = walks_on(self.building, number, optimistic)
            found = walks and nearest_beside(
                floor, walks.costs, place_of(points), within, closeness, over_barriers
            )
            return (floor, found[0], float(walks.costs[found[0]]), found[1]) if walks and found else None

        if found := search(optimistic, over_barriers=False):
            return found
        # Across a half wall is near enough only if no way may lead round it.
        across = search(optimistic, over_barriers=True)
        return None if across and not optimistic and search(True, over_barriers=False) else across

    def _check(self, pose: Pose) -> None:
        if not all(abs(value) < FURTHEST_START for value in (*pose.position, pose.heading)):
            raise InputError(
                f"The pose {pose.position} must hold finite numbers below {FURTHEST_START:,.0f}."
            )
        if self._started and not self.holds(pose.position):
            raise InputError(
                f"The position {pose.position} is off the map, which reaches {WIDEST:.0f} m from the start"
                f" and {TALLEST:.0f} m up and down. Give positions in metres, all in one frame."
            )
