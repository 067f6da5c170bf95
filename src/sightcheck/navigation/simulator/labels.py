"""The scene's own labels with a detector's kinds of error, for runs that cannot afford a detector."""

import hashlib
import math
from dataclasses import dataclass

import numpy as np

from sightcheck.core.regions import Box
from sightcheck.navigation.senses import Detection, Pose
from sightcheck.navigation.simulator.scene import Scene, Thing

LEAST_SHARE = 0.0005  # of the frame: an object that covers less is not visible


@dataclass(frozen=True, slots=True)
class Noise:
    missed: float = 0.2  # the chance that a frame misses a visible object
    wrong: float = 0.1  # the share of objects that carry a wrong label when seen from one side
    seed: int = 0


def box_of(mask: np.ndarray) -> Box:
    height, width = mask.shape
    rows, columns = np.flatnonzero(mask.any(1)).tolist(), np.flatnonzero(mask.any(0)).tolist()
    return Box(columns[0] / width, rows[0] / height, (columns[-1] + 1) / width, (rows[-1] + 1) / height)


class Labeller:
    """Every error follows from the seed, the scene, the object and the pose, never from earlier calls."""

    def __init__(self, scene: Scene, noise: Noise) -> None:
        self._scene, self._noise = scene, noise
        self._vocabulary = sorted({thing.label for thing in scene.things})

    def detect(self, pose: Pose, things: np.ndarray) -> list[Detection]:
        """`things` is the camera's index of each pixel's object."""
        place = [round(value * 100) for value in pose.position], round(math.degrees(pose.heading)) % 360
        shares = np.bincount(things.ravel() + 1)[1:] / things.size
        detections = []
        for index in np.flatnonzero(shares >= LEAST_SHARE):
            thing = self._scene.things[index]
            missed, luck, _ = self._chances(thing.name, place)
            if missed < self._noise.missed:
                continue
            mask = things == index
            detections.append(Detection(self.label(thing, pose), 0.5 + luck / 2, box_of(mask), mask))
        # The scene's order would tell the agent which object each one is.
        return sorted(detections, key=lambda detection: -detection.score)

    def label(self, thing: Thing, pose: Pose) -> str:
        """A misleading object shows one other label of the scene to half of the directions around it."""
        misleads, side, choice = self._chances(thing.name)
        if misleads >= self._noise.wrong or len(self._vocabulary) < 2:
            return thing.label
        x, z = (pose.position[axis] - (thing.low[axis] + thing.high[axis]) / 2 for axis in (0, 2))
        if x * math.cos(side * math.tau) + z * math.sin(side * math.tau) < 0:
            return thing.label
        others = [label for label in self._vocabulary if label != thing.label]
        return others[int(choice * len(others))]

    def _chances(self, *about: object) -> list[float]:
        digest = hashlib.blake2b(repr((self._noise.seed, self._scene.name, about)).encode(), digest_size=12)
        return (np.frombuffer(digest.digest(), "<u4") / 2**32).tolist()
