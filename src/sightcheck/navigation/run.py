"""`sightcheck.navigate`: one episode in the simulator."""

import math
import os
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from sightcheck.core.errors import InputError
from sightcheck.core.files import hold_folder
from sightcheck.core.output_folders import claim_folder, require_same
from sightcheck.core.traces import PAGE, TRACE
from sightcheck.navigation.agent import Agent
from sightcheck.navigation.casting import layers_of, models_of, perception_for
from sightcheck.navigation.driving import Walk, drive
from sightcheck.navigation.page import write_replay
from sightcheck.navigation.perception import Detector
from sightcheck.navigation.planners.protocol import Planner
from sightcheck.navigation.request import task_of
from sightcheck.navigation.scoring import score_walk
from sightcheck.navigation.senses import Command, Observation, Pose
from sightcheck.navigation.simulator.simulator import Simulator
from sightcheck.navigation.staging import episode_in, scene_for
from sightcheck.navigation.trace import LOG, Trace, Turn, read_trace
from sightcheck.verifier.guard import Guard

WRITTEN = (LOG, PAGE, "frames", "floors")


@dataclass(frozen=True)
class Navigation:
    trace: Trace  # its status is the agent's own belief
    walk: Walk
    score: dict[str, float] | None  # None unless the scene's labels say where the goal is


def navigate(
    goal: str | None = None,
    *,
    instruction: str | None = None,
    scene: str | os.PathLike[str] | None = None,
    up: Literal["y", "z"] | None = None,
    out: str | os.PathLike[str] | None = None,
    planner: Planner | None = None,
    detector: Detector | str | None = None,
    verifier: Guard | None = None,
    layers: str | Iterable[str] | None = None,
    start: Pose | None = None,
    seed: int = 0,
    max_steps: int | None = None,
    navdp_url: str | None = None,
    on_turn: Callable[[Turn], None] = lambda _: None,
) -> Navigation:
    """Find an object, or follow an instruction. With `out`, the trace and its replay are written there."""
    task, on, folder = (
        task_of(goal, instruction, max_steps),
        layers_of(layers),
        None if out is None else Path(out),
    )
    if seed < 0:
        raise InputError(f"A seed of {seed}: give 0 or more.")
    if folder:
        require_free(folder)
    building = scene_for(task, None if scene is None else Path(scene), up, seed)
    episode = episode_in(building, task, start, seed)
    perception = perception_for(detector, building, seed, generated=scene is None)
    simulator = Simulator(building, episode.robot, perception.noise, sliding=episode.sliding)
    models = models_of(perception.words, planner, verifier)
    place = ", ".join(f"{value:z.2f}" for value in episode.start.position)
    setting = f"seed {seed}, from {place} at {math.degrees(episode.start.heading):.0f} degrees"
    models["scene"] = f"{'a generated house' if scene is None else Path(scene).name}, {setting}"
    roles: dict = {"planner": planner, "detector": perception.detector, "verifier": verifier}
    agent = Agent(task, episode.robot, layers=on, out=folder, navdp_url=navdp_url, models=models, **roles)
    with hold_folder(folder) if folder else nullcontext():
        if folder:
            _require_same(folder, agent.trace)
        score = None
        try:
            with agent:
                walk = drive(_Telling(agent, on_turn), simulator, episode.start, task.max_steps)
            score = score_walk(episode, walk, simulator.floorplan) if episode.goals else None
        finally:  # an episode that was cut short is worth looking at too
            if folder:
                write_replay(folder, score)
    return Navigation(agent.trace, walk, score)


def require_free(folder: Path) -> None:
    """Refuse a folder in which a run would overwrite what no navigation wrote."""
    if claim_folder(folder, TRACE, WRITTEN):
        read_trace(folder)


def _require_same(folder: Path, now: Trace) -> None:
    """The same episode may be run again. One that took no step, as after a mistyped address, gives way."""
    if (folder / TRACE).exists() and (before := read_trace(folder)).steps:
        require_same(folder, Trace.kind, before.settings(), now.settings())


@dataclass
class _Telling:
    agent: Agent
    on_turn: Callable[[Turn], None]
    told: int = 0

    def act(self, observation: Observation) -> Command:
        command = self.agent.act(observation)
        for turn in self.agent.trace.turns[self.told :]:
            self.on_turn(turn)
            self.told += 1
        return command
