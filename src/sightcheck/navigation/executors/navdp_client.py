"""A client of NavDP's HTTP server. Its frame has x ahead of the robot and y to its left."""

import io
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import urllib3
from PIL import Image

from sightcheck.core.errors import InputError, SampleError
from sightcheck.core.privacy import is_plain_address
from sightcheck.models.connection import Connection, ReplyTooLong
from sightcheck.navigation.mapping.points import focal_length
from sightcheck.navigation.senses import Robot

KEY_VARIABLE = "SIGHTCHECK_NAVDP_API_KEY"
DEPTH_UNITS = 10_000  # a metre, in a 16-bit picture
STOP_THRESHOLD = -3.0  # when the critic scores every trajectory lower, the server answers with a turn
MOST_REPLY_BYTES = 4_000_000
TIMEOUT = 120.0  # the first reset loads the model


class NavDPClient:
    def __init__(self, url: str) -> None:
        if not is_plain_address(url):
            raise InputError("The NavDP address must be like http://HOST:8888, with no password or query.")
        self._connection = Connection(url.rstrip("/"), KEY_VARIABLE, at_once=1, timeout=TIMEOUT)

    def reset(self, robot: Robot, width: int, height: int) -> None:
        """Empties the server's memory of earlier frames."""
        focal = focal_length(width, robot)
        intrinsic = [[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]]
        self._post(
            "/navigator_reset", {"intrinsic": intrinsic, "stop_threshold": STOP_THRESHOLD, "batch_size": 1}
        )

    def trajectory(self, colour: np.ndarray, depth: np.ndarray, ahead: float, left: float) -> np.ndarray:
        """Waypoints toward the goal, as rows of (ahead, left)."""
        fits = (depth > 0) & (depth * DEPTH_UNITS < 2**16)
        fields = {
            "image": ("image.jpg", _encoded(colour, "JPEG"), "image/jpeg"),
            "depth": (
                "depth.png",
                _encoded(np.where(fits, depth * DEPTH_UNITS, 0).astype(np.uint16), "PNG"),
                "image/png",
            ),
            "goal_data": json.dumps({"goal_x": [ahead], "goal_y": [left]}),
        }
        reply = self._post("/pointgoal_step", fields, form=True)
        try:
            waypoints = np.array(json.loads(reply)["trajectory"], dtype=float)[0, :, :2]
        except (ValueError, TypeError, LookupError) as error:
            raise self._failure("its reply holds no trajectory.") from error
        if waypoints.shape[1:] != (2,) or not np.isfinite(waypoints).all():
            raise self._failure("its trajectory is not a list of finite points.")
        return waypoints

    def _post(self, route: str, body: Mapping[str, Any], form: bool = False) -> bytes:
        try:
            response = self._connection.request("POST", route, body, form, MOST_REPLY_BYTES)
        except (urllib3.exceptions.HTTPError, ReplyTooLong) as error:
            raise self._failure(str(error)) from error
        if response.status != 200:
            raise self._failure(f"it answered {route} with status {response.status}.")
        return response.data

    def _failure(self, cause: str) -> SampleError:
        message = f"The NavDP server at {self._connection.url} failed: {self._connection.quotable(cause)}"
        return SampleError(message, stops_run=True)


def _encoded(pixels: np.ndarray, kind: str) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind)
    return file.getvalue()
