"""From a posted observation to the agent's, refusing what would spoil its map."""

import math
import zlib
from dataclasses import dataclass

import numpy as np
from fastapi import HTTPException

from sightcheck.core.errors import InputError
from sightcheck.core.regions import Box
from sightcheck.navigation.senses import Command, Detection, Observation, Point, Pose, Robot
from sightcheck.server.navigating.bodies import Detected, Packed, Posted

# The map is a grid over all that has been seen, so these bound an episode's memory.
FARTHEST, HIGHEST = 50.0, 20.0
LEAP = 1.0  # metres beyond a step, for a localiser's corrections
SHAPE_TOLERANCE = 0.05
SURELY_MILLIMETRES = 100.0


@dataclass(frozen=True)
class Senses:
    own_detector: bool
    needs_colour: bool  # or else it is wanted only for the replay


def check_place(position: Point, first: Point, last: Point, robot: Robot) -> None:
    if (leap := math.dist(position, last)) > robot.step + LEAP:
        raise InputError(
            f"position: {leap:.1f} m from the last one, where a step is {robot.step:g} m. "
            "Give metres, in one frame for the whole episode."
        )
    if math.dist(position[::2], first[::2]) > FARTHEST or abs(position[1] - first[1]) > HIGHEST:
        raise InputError(f"position: over {FARTHEST:g} m from the start, or {HIGHEST:g} m above or below it.")


def observation_of(
    posted: Posted, asked: Command, robot: Robot, senses: Senses, most_pixels: int
) -> Observation:
    """Frames that were not asked for are dropped, so that sending them changes no action."""
    _check_frames(posted, asked, senses, most_pixels)
    depth = colour = detections = None
    if asked.depth and posted.depth:
        depth = _metres(_unpacked("depth", posted.depth, "<f4"), robot)
        if posted.detections is not None:
            detections = [_detection(f"detections.{n}", one) for n, one in enumerate(posted.detections)]
    if asked.colour and posted.colour:
        colour = _unpacked("colour", posted.colour, "3u1")
    return Observation(Pose(posted.position, posted.heading), posted.collided, depth, colour, detections)


def _check_frames(posted: Posted, asked: Command, senses: Senses, most_pixels: int) -> None:
    for name, wanted in (("depth", asked.depth), ("colour", asked.colour and senses.needs_colour)):
        if wanted and getattr(posted, name) is None:
            raise InputError(f"{name}: the last command asked for it, and the observation has none.")
    if posted.detections is not None and not senses.own_detector:
        raise InputError("detections: open the episode with `own_detector` to send them.")
    if posted.detections is None and senses.own_detector and asked.depth:
        raise InputError("detections: with `own_detector`, send them with each depth frame, even as [].")
    frames = [
        one for one in (posted.depth, posted.colour, *(one.mask for one in posted.detections or ())) if one
    ]
    if (pixels := sum(one.width * one.height for one in frames)) > most_pixels:
        raise HTTPException(
            413, f"The frames have {pixels:,} pixels; the limit is {most_pixels:,} (--max-pixels)."
        )
    for one in frames:
        if not math.isclose(
            one.width / one.height, frames[0].width / frames[0].height, rel_tol=SHAPE_TOLERANCE
        ):
            raise InputError(
                f"Frames of {frames[0].width}x{frames[0].height} and {one.width}x{one.height} pixels: "
                "depth, colour and masks must show the same view."
            )


def _unpacked(name: str, packed: Packed, pixel: str) -> np.ndarray:
    kind, inflater = np.dtype(pixel), zlib.decompressobj()
    size = packed.width * packed.height * kind.itemsize
    try:
        content = inflater.decompress(packed.data, size + 1)  # a few bytes can inflate to gigabytes
    except zlib.error:
        raise InputError(f"{name}.data: not compressed with zlib.") from None
    if len(content) != size or not inflater.eof:
        raise InputError(
            f"{name}.data: {packed.width}x{packed.height} pixels take {size:,} bytes, and this holds "
            f"{'more' if len(content) > size else 'fewer, or is cut off'}."
        )
    return np.frombuffer(content, kind).reshape(packed.height, packed.width, *kind.shape).copy()


def _metres(depth: np.ndarray, robot: Robot) -> np.ndarray:
    depth[~np.isfinite(depth)] = 0  # as ROS marks a pixel with no reading
    if depth.min() < 0:
        raise InputError(
            "depth: a value is negative. Give metres along the camera's axis, and 0 for no reading."
        )
    if depth.any() and depth[depth > 0].min() > SURELY_MILLIMETRES:
        raise InputError(
            f"depth: every reading is over {SURELY_MILLIMETRES:g}. Give metres, not millimetres."
        )
    depth[depth > robot.max_depth] = 0
    return depth


def _detection(name: str, given: Detected) -> Detection:
    x0, y0, x1, y1 = given.box
    if not (0 <= x0 < x1 <= 1 and 0 <= y0 < y1 <= 1):
        raise InputError(f"{name}.box: give [x0, y0, x1, y1] in fractions from 0 to 1, the top left first.")
    mask = _unpacked(f"{name}.mask", given.mask, "u1") > 0 if given.mask else None
    return Detection(given.label, given.score, Box(*given.box), mask)
