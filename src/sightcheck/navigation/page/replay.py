"""The replay: one file with the map, the path, the views, and each proposal with its ruling."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sightcheck.core.files import write_text
from sightcheck.core.pages.render import embedded_file, inline_script, render
from sightcheck.core.traces import PAGE
from sightcheck.navigation.mapping.pictures import COLOURS
from sightcheck.navigation.page.floors import floor_of_feet, floor_under, floors_of
from sightcheck.navigation.trace import Step, Trace, Turn, read_trace

LONGEST_SIDE = 480
ENDINGS = {
    "running": "The episode has not ended.",
    "stopped": "The agent stopped where it believes the goal is.",
    "gave up": "The agent gave up.",
    "out of steps": "The agent ran out of steps.",
    "broken off": "The episode was broken off before the agent stopped.",
}
Score = Mapping[str, float]


def write_replay(folder: Path, score: Score | None = None) -> Path:
    """`score` has `success`, and perhaps `spl` and `navigation_error`, from a scorer that knows the goal."""
    write_text(folder / PAGE, render_replay(folder, read_trace(folder), score))
    return folder / PAGE


def render_replay(folder: Path, trace: Trace, score: Score | None = None) -> str:
    floors = floors_of(folder, trace)
    heights = [floor.height for floor in floors]
    files = {turn.frame.picture for turn in trace.turns if turn.frame.picture}
    return render(
        Path(__file__).with_suffix(".html"),
        trace=trace,
        score=score,
        ending=ending(trace, score),
        floors=floors,
        colours=COLOURS,
        floor_under=lambda point: floor_under(point, heights),
        record={
            "moments": _moments(trace, heights),
            "turns": [_turn(turn, heights) for turn in trace.turns],
            "pictures": {file: embedded_file(folder / file, LONGEST_SIDE) for file in sorted(files)},
        },
        **inline_script(Path(__file__).with_suffix(".js")),
    )


def ending(trace: Trace, score: Score | None) -> str:
    """The agent's own stop is a belief. Only a scorer makes it a success."""
    told = ENDINGS[trace.status]
    if not score:
        return told + " No scorer has checked that." * (trace.status == "stopped")
    figures = []
    if math.isfinite(error := score.get("navigation_error", math.inf)):
        figures.append(f"{error:.2f} m from the goal")
    if score["success"] and "spl" in score:
        figures.append(f"SPL {score['spl']:.2f}")
    verdict = "a success" if score["success"] else "a failure"
    if score["success"] and trace.status == "gave up":
        told = "The agent gave up, unsure of the goal, but it stood at one."
    return f"{told} Scored as {', '.join([verdict, *figures])}."


def _moments(trace: Trace, heights: list[float]) -> list[dict[str, Any]]:
    """What the slider passes: each action, and each proposal that led to none."""

    def moment(number: int, step: int, pose: Step | Turn, action: str) -> dict[str, Any]:
        x, _, z = pose.position
        place = {"x": round(x, 2), "z": round(z, 2), "floor": floor_of_feet(pose.position, heights)}
        return place | {
            "degrees": round(math.degrees(pose.heading)),
            "turn": number,
            "step": step,
            "action": action,
        }

    moments = []
    for number, turn in enumerate(trace.turns):
        for count, step in enumerate(turn.steps, start=turn.step):
            moments.append(
                moment(number, count, step, step.action.name.lower() + ", collided" * step.collided)
            )
        if not turn.steps:
            moments.append(moment(number, turn.step, turn, "no action"))
    return moments


def _turn(turn: Turn, heights: list[float]) -> dict[str, Any]:
    goal = turn.goal and {"x": turn.goal[0], "z": turn.goal[2], "floor": floor_under(turn.goal, heights)}
    return turn.frame.model_dump() | {"goal": goal, "step": turn.step}
