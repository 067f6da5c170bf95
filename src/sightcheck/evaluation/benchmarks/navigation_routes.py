"""Where an agent went, as the VLN-CE leaderboard's prediction file and a run's log both hold it."""

import json
import math
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter, ValidationError

from sightcheck.core.errors import InputError
from sightcheck.core.files import write_text
from sightcheck.core.reading.json_text import parse_json
from sightcheck.core.reading.text import read_text
from sightcheck.core.reading.values import brief
from sightcheck.core.runner_log import SAMPLES, Row
from sightcheck.evaluation.benchmarks.prediction_files import Placed, by_id, read_prediction_rows
from sightcheck.evaluation.benchmarks.result import PREDICTIONS
from sightcheck.navigation.driving import Walk
from sightcheck.navigation.senses import Point

SHAPE = '{"position": [x, y, z], "heading": radians, "stop": true or false}'
Coordinate = Annotated[float, Field(gt=-1e6, lt=1e6)]


class Step(BaseModel):
    position: tuple[Coordinate, Coordinate, Coordinate]
    heading: FiniteFloat = 0.0  # no figure depends on it
    stop: bool


Route = Sequence[Step]
_ROUTE = TypeAdapter(Annotated[list[Step], Field(min_length=1)])


class Predictions(NamedTuple):
    rows: list[Placed]
    logged: bool  # a log lists all that was asked, so what it lacks is not a miss

    def routes(self, known: Collection[str], data: str) -> dict[str, Route]:
        return {id: read_route(row, place) for id, (place, row) in by_id(self.rows, known, data).items()}


def route_of(walk: Walk) -> list[Step]:
    """The start, then a step for each action. VLN-CE's heading is ours, brought between -pi and pi."""
    steps = [
        Step(position=pose.position, heading=math.remainder(pose.heading, math.tau), stop=False)
        for pose in walk.poses
    ]
    steps[-1].stop = walk.stopped
    return steps


def positions_of(route: Route) -> list[Point]:
    return [step.position for step in route]


def read_route(row: Row, place: str) -> Route:
    """A stop ends an episode, so whatever follows the first is dropped."""
    try:
        steps = _ROUTE.validate_python(row.get("route"))
    except ValidationError as error:
        fault = error.errors()[0]
        if not fault["loc"]:
            raise InputError(f"{place}: {brief(fault['input'])} should be a list of {SHAPE}.") from None
        entry, *keys = fault["loc"]
        cause = ": ".join([*map(str, keys[:1]), fault["msg"]])
        raise InputError(f"{place}, entry {int(entry) + 1}: {cause}. An entry is {SHAPE}.") from None
    return steps[: next((at + 1 for at, step in enumerate(steps) if step.stop), None)]


def read_predictions(path: Path) -> Predictions:
    """The leaderboard's file, a run's log, or a run's folder."""
    path = path / SAMPLES if path.is_dir() else path
    if (text := read_text(path)).startswith('{"version"'):
        return Predictions(read_prediction_rows(path), logged=True)
    routes = parse_json(text, path)
    if not isinstance(routes, dict) or not routes:
        raise InputError(f"{path}: expected a JSON object that maps episodes' ids to lists of {SHAPE}.")
    rows = [(f"{path}, episode {brief(id)}", {"id": id, "route": route}) for id, route in routes.items()]
    return Predictions(rows, logged=False)


def write_predictions(out: Path, rows: Mapping[str, Row]) -> None:
    write_text(out / PREDICTIONS, json.dumps({id: row["route"] for id, row in rows.items()}) + "\n")
