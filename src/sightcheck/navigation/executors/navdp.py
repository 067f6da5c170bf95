"""NavDP steers on stairs. Fast marching chooses the flight, walks the floors and judges the outcome."""

import numpy as np

from sightcheck.navigation.executors.marching import MarchingExecutor
from sightcheck.navigation.executors.navdp_client import NavDPClient
from sightcheck.navigation.executors.protocol import turns_toward
from sightcheck.navigation.executors.route import Route
from sightcheck.navigation.mapping.grid import CELL
from sightcheck.navigation.mapping.map import Map
from sightcheck.navigation.mapping.points import from_world, to_world
from sightcheck.navigation.senses import Command, Observation, Pose

GOAL_CELLS = 20  # how far along the route NavDP's goal lies
AIM = 0.5  # metres to the waypoint that is steered at


class NavDPExecutor(MarchingExecutor):
    def __init__(self, map: Map, url: str) -> None:
        super().__init__(map)
        self._client = NavDPClient(url)
        self._on_this_flight = False
        self._asked_for_colour: Pose | None = None
        self._steered_from: Pose | None = None

    def steer(self, observation: Observation, route: Route) -> int | Command | None:
        pose = observation.pose
        if not self.map.on_stairs:
            self._on_this_flight = False
            return super().steer(observation, route)
        barred = self.barred(pose)
        if self._steered_from is not None and self._steered_from.position == pose.position and not barred:
            return 0  # the turn that NavDP asked for is done
        goal = (route.way[:GOAL_CELLS][-1, ::-1] + 0.5) * CELL
        ahead, right = from_world(pose, *goal)
        # The server moves a goal behind the robot to its side, and knows nothing of collisions.
        if ahead <= 0 or barred:
            return super().steer(observation, route)
        if observation.colour is None or observation.depth is None:
            if self._asked_for_colour == pose:
                return super().steer(observation, route)
            self._asked_for_colour = pose
            return Command(None, depth=True, colour=True)
        if not self._on_this_flight:
            self._client.reset(self.map.robot, *observation.colour.shape[1::-1])
            self._on_this_flight = True
        waypoints = self._client.trajectory(
            observation.colour, observation.depth, float(ahead), float(-right)
        )
        reach = np.linalg.norm(waypoints, axis=1)
        aim = waypoints[np.argmax(reach >= min(AIM, reach.max()))]
        if reach.max() < CELL or aim[0] <= 0:  # it found no safe way forward
            return super().steer(observation, route)
        x, z = to_world(pose, aim[0], -aim[1])
        self._steered_from = pose
        return turns_toward(pose, (x, pose.position[1], z), self.map.robot)
