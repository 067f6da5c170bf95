"""A client of sightcheck's navigation service. It needs Python 3.6 or newer, and no other package.

    with Episode("http://127.0.0.1:8000", goal="sofa") as episode:
        while not episode.over:
            robot.do(episode.act(position, heading, collided, depth, colour))
    episode.save_replay("replay.html")

Positions are in metres, with Y up. Heading 0 faces -Z, and a left turn adds radians.
"""

import base64
import http.client
import json
import os
import time
import zlib
from contextlib import closing
from pathlib import Path
from typing import Any, Dict, NamedTuple, Optional, Sequence
from urllib.parse import urlsplit

STOP, FORWARD, LEFT, RIGHT = range(4)
BUSY = (429, 502, 503, 504)
PAUSE = 0.5  # seconds between attempts


class ServiceError(Exception):
    """`status` is the HTTP status, or None if the service did not answer."""

    def __init__(self, message: str, status: Optional[int] = None) -> None:
        super().__init__(message)
        self.status = status


class Command(NamedTuple):
    action: Optional[int]  # None: stand still, and only sense
    depth: bool  # what the next observation must hold
    colour: bool


class Episode:
    """One task. Give `goal` or `instruction`, and any other field of POST /v1/navigate, such as `robot`.

    `token` defaults to $SIGHTCHECK_TOKEN. A busy or silent service is asked again for `patience` seconds.
    """

    def __init__(
        self, url: str, token: Optional[str] = None, timeout: float = 600, patience: float = 60, **task: Any
    ) -> None:
        self._address, self._timeout, self._patience = urlsplit(url), timeout, patience
        if self._address.scheme not in ("http", "https") or not self._address.hostname:
            raise ValueError("The service's address must be like http://127.0.0.1:8000.")
        self._headers = {"Content-Type": "application/json"}
        token = (token or os.environ.get("SIGHTCHECK_TOKEN", "")).strip()
        if token:
            self._headers["Authorization"] = "Bearer " + token
        self._path = self._address.path.rstrip("/") + "/v1/navigate"
        self.id = json.loads(self._request("POST", "", task))["id"]
        self._path += "/" + self.id
        self._number, self._asked = 0, Command(None, False, False)
        self.over = False

    def observe(
        self,
        position: Sequence[float],
        heading: float,
        collided: bool = False,
        depth: Any = None,
        colour: Any = None,
        detections: Optional[Sequence[Dict[str, Any]]] = None,
    ) -> Command:
        """Post one observation. Only the frames that the last command asked for are sent.

        `depth` is an array [height, width] of metres, and `colour` one [height, width, 3] of RGB bytes.
        A detection has `label`, `score`, `box` ([x0, y0, x1, y1] in fractions), and perhaps a boolean `mask`.
        """
        body: Dict[str, Any] = {"number": self._number, "position": position, "heading": heading}
        body["collided"] = bool(collided)
        if self._asked.depth and depth is not None:
            if depth.dtype.kind != "f":
                raise ValueError(f"depth holds {depth.dtype}. Give metres, as floats.")
            body["depth"] = _packed("depth", depth.astype("<f4"), 1)
        if self._asked.depth and detections is not None:
            body["detections"] = [_detection(one) for one in detections]
        if self._asked.colour and colour is not None:
            if colour.dtype != "uint8":
                raise ValueError(f"colour holds {colour.dtype}. Give RGB bytes, as uint8.")
            body["colour"] = _packed("colour", colour, 3)
        answer = json.loads(self._request("POST", "/observations", body))
        self._number += 1
        self._asked = Command(answer["action"], answer["depth"], answer["colour"])
        self.over = self._asked.action == STOP
        return self._asked

    def act(
        self, position: Sequence[float], heading: float, collided: bool = False, *frames: Any, **named: Any
    ) -> int:
        """`observe` until there is an action, for a robot that always has its frames at hand."""
        while True:
            action = self.observe(position, heading, collided, *frames, **named).action
            if action is not None:
                return action
            collided = False

    def close(self) -> Dict[str, Any]:
        """End the episode if it is still open, and give its state."""
        self.over = True
        return json.loads(self._request("DELETE", ""))

    def save_replay(self, path: str) -> None:
        Path(path).write_bytes(self._request("GET", "/page"))

    def __enter__(self) -> "Episode":
        return self

    def __exit__(self, kind: Optional[type], *_: object) -> None:
        try:
            self.close()
        except ServiceError:
            if kind is None:  # or it would hide the first error
                raise

    def _request(self, method: str, path: str, fields: Optional[Dict[str, Any]] = None) -> bytes:
        """Asking again is safe, since the service answers an observation's number only once."""
        body = None if fields is None else json.dumps(fields, default=_plain).encode()
        deadline = None
        while True:
            try:
                return self._once(method, self._path + path, body)
            except ServiceError as error:
                deadline = deadline or time.monotonic() + self._patience
                if error.status not in (None, *BUSY) or time.monotonic() >= deadline:
                    raise
            time.sleep(PAUSE)

    def _once(self, method: str, path: str, body: Optional[bytes]) -> bytes:
        kind = http.client.HTTPSConnection if self._address.scheme == "https" else http.client.HTTPConnection
        host = self._address.netloc.rpartition("@")[2]
        try:
            with closing(kind(host, timeout=self._timeout)) as connection:
                connection.request(method, path, body, self._headers)
                response = connection.getresponse()
                content = response.read()
        except (OSError, http.client.HTTPException) as error:
            raise ServiceError(f"{host} did not answer: {error}") from None
        if response.status < 300:
            return content
        try:
            detail = json.loads(content)["detail"]
        except (ValueError, KeyError, TypeError):  # a proxy's own page
            detail = response.reason
        raise ServiceError(f"{response.status}: {detail}", response.status)


def _detection(given: Dict[str, Any]) -> Dict[str, Any]:
    mask = given.get("mask")
    return dict(given, mask=None if mask is None else _packed("mask", mask.astype(bool), 1))


def _packed(name: str, array: Any, channels: int) -> Dict[str, Any]:
    if array.ndim < 2 or (array.shape[2:] or (1,)) != (channels,):
        raise ValueError(f"{name} has the shape {array.shape}. Give [height, width, {channels}].")
    data = base64.b64encode(zlib.compress(array.tobytes(), 1)).decode()
    return {"width": array.shape[1], "height": array.shape[0], "data": data}


def _plain(value: Any) -> Any:
    """Of a numpy array or number."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"A {type(value).__name__} cannot be sent. Give numbers, lists or numpy arrays.")
    return value.tolist()
