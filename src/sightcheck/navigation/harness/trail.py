"""The robot's last few steps, and the doorway or stairs that it last came through."""

from collections import deque

from sightcheck.navigation.harness.bearings import apart, degrees_left
from sightcheck.navigation.harness.rooms import Rooms
from sightcheck.navigation.senses import Point, Pose, heading_to


class Trail:
    def __init__(self, start: Pose, rooms: Rooms) -> None:
        self.entry = start  # where it last came through a door or off the stairs, and which way
        self._rooms, self._was_level = rooms, True
        self._steps = deque([start.position], maxlen=5)

    def course_to(self, here: Point) -> Pose:
        return Pose(here, heading_to(self._steps[0], here))

    def add(self, start: Point, end: Point, *, level: bool, setting_out: bool) -> None:
        """One doorway counts once, unless the robot is `setting_out` on a new subgoal."""
        self._steps.append(end)
        if level and not self._was_level:
            self.entry = self.course_to(end)
        elif level and (through := self._rooms.crossed(start, end)) is not None:
            again = (
                apart(self.entry.position, end) < 1 and abs(degrees_left(self.entry.heading, through)) < 60
            )
            if not again or setting_out:
                self.entry = Pose(end, through)
        self._was_level = level
