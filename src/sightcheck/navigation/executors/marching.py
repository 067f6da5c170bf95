"""The default executor: fast marching on the robot's own map, stairs included."""

import math

from sightcheck.navigation.executors.protocol import Outcome
from sightcheck.navigation.executors.route import Route, speeds
from sightcheck.navigation.executors.steering import turns_to_make
from sightcheck.navigation.mapping.floor import Floor
from sightcheck.navigation.mapping.grid import cells_of, place_of
from sightcheck.navigation.mapping.map import TOUCHING, Map
from sightcheck.navigation.mapping.walks import in_sight, nearest_beside, walks_on
from sightcheck.navigation.senses import Action, Command, Observation, Point, Pose

MOST_BUMPS = 12
MOST_RETURNS = 6  # steps that end where the walk has already been
SAME_FLIGHT = 4.0  # metres


class MarchingExecutor:
    def __init__(self, map: Map) -> None:
        self.map = map
        self.route: Route | None = None
        self._failed: list[Pose] = []  # steps that hit something, kept from goal to goal
        self._stepped_from: Pose | None = None

    def start(self, goal: Point, within: float = 0.25) -> None:
        self._goal, self._within = goal, max(within, 0.6 * self.map.robot.step)
        self._to_a_flight = self.map.holds(goal) and self.map.building.is_on_a_flight(goal)
        self.route, self._stepped_from, self._on_its_flight = None, None, False
        self._bumps = self._returns = self._turns = self._turns_here = 0
        self._been: list[Point] = []
        self._floors = (self.map.floor, self._goal_floor())

    def step(self, observation: Observation) -> Command | Outcome:
        pose, robot = observation.pose, self.map.robot
        self._review_last_step(observation)
        if not self.map.holds(self._goal):
            return Outcome.UNREACHABLE
        if self._is_at(self._goal, self._within):
            return Outcome.ARRIVED
        if self._bumps >= MOST_BUMPS:
            return Outcome.COLLISION
        if self._returns >= MOST_RETURNS or self._turns_here > 720 / robot.turn_degrees:
            return Outcome.NO_PROGRESS
        # A turn once begun is finished, so that what the robot sees on the way cannot make it dither.
        if not self._turns:
            route = self._plan()
            if route is None:
                return Outcome.UNREACHABLE
            if self._floors[0] == self._floors[1] and self._is_at(route.target, 0.6 * robot.step):
                return Outcome.ARRIVED
            turns = self.steer(observation, route)
            if not isinstance(turns, int):
                return turns or Outcome.COLLISION
            self._turns = turns
        if self._turns:
            action = Action.LEFT if self._turns > 0 else Action.RIGHT
            self._turns -= 1 if self._turns > 0 else -1
            self._turns_here += 1
            return Command(action, depth=True)
        self._stepped_from, self._turns_here = pose, 0
        return Command(Action.FORWARD, depth=True)

    def steer(self, observation: Observation, route: Route) -> int | Command | None:
        """The turns to make before the next step, or what to sense first. None if no step is open."""
        pose = observation.pose
        return turns_to_make(self.map.building.floor, route.field, pose, self.barred(pose))

    def barred(self, pose: Pose) -> list[float]:
        """The headings in which a step from here has failed."""
        return [each.heading for each in self._failed if math.dist(each.position, pose.position) < 0.06]

    def _review_last_step(self, observation: Observation) -> None:
        before, self._stepped_from = self._stepped_from, None
        if before is None:
            return
        position, step = observation.pose.position, self.map.robot.step
        stuck = math.dist(before.position, position) < step / 2
        if stuck or observation.collided:
            self._failed.append(before)
        if stuck:
            self._bumps += observation.collided
            self._returns += not observation.collided
        else:
            self._returns += sum(math.dist(position, place) < step / 2 for place in self._been) >= 2
        self._been.append(position)

    def _goal_floor(self) -> int:
        if not self.map.holds(self._goal):
            return self.map.floor
        if not self._to_a_flight:
            return self.map.floor_of(self._goal)
        # The height of a point down a flight is a guess, so a robot on that flight goes by its place alone.
        self._on_its_flight |= (
            self.map.on_stairs and math.dist(self._goal, self.map.pose.position) < SAME_FLIGHT
        )
        return self.map.floor if self._on_its_flight else self.map.building.nearest_floor(self._goal[1])

    def _is_at(self, point: Point, within: float) -> bool:
        here, there = place_of(self.map.pose.position), place_of(point)
        if math.dist(here, there) > within or self._goal_floor() != self.map.floor:
            return False
        return bool(in_sight(self.map.building.floor, here[None], there[None])[0])

    def _plan(self) -> Route | None:
        floors = (self.map.floor, self._goal_floor())
        if floors != self._floors:
            self._floors, self.route = floors, None
        if self.route is not None and self._follow(self.route):
            return self.route
        floor, wanted = self.map.building.floor, self._goal
        if floors[0] != floors[1]:
            walks = walks_on(self.map.building, floors[1], optimistic=True)
            if walks is None or (crossing := walks.first_crossing) is None:
                return None
            toward = crossing.entered if crossing.left == floors[0] else crossing.left
            wanted = self.map.building.beyond(crossing, toward)
        floor.cover(cells_of(place_of(wanted))[None])
        if self.route is None or self.route.target != wanted:
            self.route = Route(wanted)
            if self._follow(self.route):
                return self.route
        target = self._open_place_near(floor, wanted)
        self.route = None if target is None else Route(target)
        return self.route if self.route is not None and self._follow(self.route) else None

    def _follow(self, route: Route) -> bool:
        floor = self.map.building.floor
        start, target = floor.cell(self.map.pose.position), floor.cell(route.target)
        speed = speeds(floor, staying=self._floors[0] == self._floors[1] and not self._to_a_flight)
        return bool(floor.passable[target]) and route.update(speed, floor.corner, start, target)

    def _open_place_near(self, floor: Floor, point: Point) -> Point | None:
        """For a goal that lies on an object or too near a wall."""
        for optimistic in (False, True):
            walks = walks_on(self.map.building, self.map.floor, optimistic)
            reach = max(self._within, TOUCHING)
            if walks and (found := nearest_beside(floor, walks.costs, place_of(point)[None], reach, 3.0)):
                return floor.point(found[0])
        return None
