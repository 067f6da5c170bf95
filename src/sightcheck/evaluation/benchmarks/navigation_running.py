"""The agent on each episode, through the runner, in this process or on workers."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from sightcheck.core.errors import InputError
from sightcheck.core.runner import run_cases
from sightcheck.core.runner_log import Row
from sightcheck.core.samples import GENERATED
from sightcheck.core.traces import TRACES
from sightcheck.core.workers import start_workers
from sightcheck.evaluation.benchmarks.navigation_data import Data
from sightcheck.evaluation.benchmarks.navigation_routes import positions_of, route_of
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.benchmarks.result import Result
from sightcheck.navigation.agent import Agent
from sightcheck.navigation.casting import layers_of, models_of, perception_for
from sightcheck.navigation.driving import drive
from sightcheck.navigation.episodes import Episode
from sightcheck.navigation.harness.layers import Layers
from sightcheck.navigation.page import write_replay
from sightcheck.navigation.planners.chat import open_planner
from sightcheck.navigation.planners.protocol import Planner
from sightcheck.navigation.request import require_steps
from sightcheck.navigation.scene_files import find_scene, open_scene
from sightcheck.navigation.scoring import measure_distances, score_walk
from sightcheck.navigation.simulator.simulator import Simulator
from sightcheck.verifier.guard import NamedGuard, open_optional_guard

REPLAYS = 4
ROLES = ("perception", "planner", "verifier", "layers")


class Job(NamedTuple):
    episode: Episode
    replayed: bool


def check_request(options: Options) -> None:
    """All that can be refused before the data is read."""
    if options.model and options.planner:
        raise InputError("--model and --planner both name the planner. Give one.")
    if options.concurrency:
        raise InputError("--concurrency means nothing to navigation. --workers runs episodes at once.")
    if options.max_steps is not None:
        require_steps(options.max_steps)
    if not layers_of(options.layers).stop_gate and (options.verifier or options.verifier_url):
        raise InputError("Only the stop gate asks the verifier. Add stop_gate to --layers.")


@dataclass
class Walker:
    """Runs one episode at a time. Each copy opens its own models, when they are first needed."""

    options: Options
    near: Path
    generated: bool
    out: Path

    @cached_property
    def planner(self) -> Planner | None:
        options = self.options
        return open_planner(options.planner or options.model, options.planner_url or options.base_url)

    @cached_property
    def verifier(self) -> NamedGuard | None:
        return open_optional_guard(
            self.options.verifier, self.options.verifier_url, self.options.verifier_frame
        )

    def __call__(self, job: Job) -> Row:
        episode, options, layers = job.episode, self.options, layers_of(self.options.layers)
        scene = open_scene(episode, options.scenes, self.near)
        # An episode's noise depends on nothing that ran before it, or beside it.
        seed = crc32(ascii((options.seed, episode.id)).encode())
        perception = perception_for(options.detector, scene, seed, self.generated)
        simulator = Simulator(scene, episode.robot, perception.noise, sliding=episode.sliding)
        task = replace(episode.task, max_steps=options.max_steps or episode.task.max_steps)
        folder = self.out / TRACES / _folder_name(episode.id) if job.replayed else None
        models = models_of(perception.words, self.planner, self.verifier)
        with Agent(
            task,
            episode.robot,
            planner=self.planner,
            detector=perception.detector,
            verifier=self.verifier,
            layers=layers,
            out=folder,
            navdp_url=options.navdp_url,
            models=models,
        ) as agent:
            walk = drive(agent, simulator, episode.start, task.max_steps)
        route, trace = route_of(walk), agent.trace
        row: Row = {
            **models,
            "layers": names_of(layers),
            "status": trace.status,
            "collisions": walk.collisions,
            "proposals": len(trace.turns),
            "refusals": Counter(ruling.check for ruling in trace.refusals),
            "notices": trace.notices,
        }
        if episode.goals:
            row["distances"] = asdict(measure_distances(episode, positions_of(route), simulator.floorplan))
        if folder:
            scores = score_walk(episode, walk, simulator.floorplan) if episode.goals else None
            row["replay"] = write_replay(folder, scores).relative_to(self.out).as_posix()
        return row | {"route": [step.model_dump() for step in route]}


def run_episodes(options: Options, data: Data, episodes: Sequence[Episode], out: Path) -> dict[str, Row]:
    for episode in {episode.scene: episode for episode in episodes}.values():
        if not find_scene(episode, options.scenes, data.path):
            open_scene(episode, options.scenes, data.path)  # its refusal, before hours of work
    walker, count = Walker(options, data.path, data.generated, out), min(options.workers or 1, len(episodes))
    setup = {
        "benchmark": "navigation",
        # Generated episodes go by their seed, so that a higher limit resumes.
        "data": "" if options.data == GENERATED else _digest(data.episodes),
        **{name: getattr(options, name) for name in ("seed", "detector", "max_steps")},
        "navdp": bool(options.navdp_url),
        "layers": asdict(layers_of(options.layers)),
        "planner": getattr(walker.planner, "identity", None),
        "verifier": walker.verifier and walker.verifier.identity,
    }
    replayed = {episode.id for episode in data.first(REPLAYS if options.replays is None else options.replays)}
    folders = [out, data.path if data.path.is_dir() else data.path.parent, *filter(None, [options.scenes])]
    uses_models = walker.planner or walker.verifier or options.detector or not data.generated
    with start_workers(count, folders, "auto" if uses_models else "cpu") as workers:
        walk = workers.caller(walker if count == 1 else replace(walker))
        return run_cases(
            episodes,
            lambda batch: [walk(Job(episode, episode.id in replayed)) for episode in batch],
            out,
            setup,
            concurrency=count,
            title="Navigating",
        )


def describe_agent(result: Result, rows: Sequence[Row]) -> None:
    """What only a run's own log knows."""
    if not all(role in rows[0] for role in ROLES):
        return
    result.about |= {role: str(rows[0][role]) for role in ROLES}
    result.notes.append(" ".join(f"{role.title()}: {result.about[role]}." for role in ROLES))
    if notices := [row["notices"][0] for row in rows if row.get("notices")]:
        result.notes.append(f"{len(notices):,} episodes came with a notice, such as: {notices[0]}")


def names_of(layers: Layers) -> str:
    """As --layers takes them."""
    return ", ".join(name for name, on in asdict(layers).items() if on) or "none"


def _digest(episodes: Sequence[Episode]) -> str:
    """An episode may have thousands of view points, so the first stands for them."""
    told = [replace(episode, goals=episode.goals[:1], locations=()) for episode in episodes]
    return sha256(ascii(told).encode()).hexdigest()[:32]


def _folder_name(id: str) -> str:
    """An id is the data's own text, which may be no name for a folder."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "-", id)[-60:]
    return plain if plain == id else f"{plain}-{crc32(ascii(id).encode()):08x}"
