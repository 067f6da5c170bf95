"""The shipped files. Habitat is a fake that follows habitat-lab's and VLN-CE's source."""

import ast
import fcntl
import json
import math
import sys
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

from sightcheck.core.regions import Box
from sightcheck.navigation.senses import Action, Command, Detection, Robot
from sightcheck.navigation.simulator.camera import Camera
from sightcheck.navigation.simulator.simulator import Simulator
from sightcheck.navigation.simulator.views import view_points

SIZE = (96, 72)
SENSOR = {"hfov": 79, "position": [0, 0.88, 0], "orientation": [0.0, 0.0, 0.0]}
DEPTH = SENSOR | {"min_depth": 0.5, "max_depth": 5.0, "normalize_depth": True}
BODY, MOVES = {"height": 0.88, "radius": 0.18}, {"forward_step_size": 0.25, "turn_angle": 30}
ENVIRONMENT = {"environment": {"max_episode_steps": 500}}


def in_capitals(node):
    return {key.upper(): in_capitals(one) if isinstance(one, dict) else one for key, one in node.items()}


AGENTS = {"main_agent": BODY | {"sim_sensors": {"rgb_sensor": SENSOR, "depth_sensor": DEPTH}}}
HABITAT_LAB = ENVIRONMENT | {"simulator": MOVES | {"agents": AGENTS, "agents_order": ["main_agent"]}}
VLN_CE = in_capitals(
    ENVIRONMENT | {"simulator": MOVES | {"agent_0": BODY, "rgb_sensor": SENSOR, "depth_sensor": DEPTH}}
)


class Env:
    def __init__(self, flat, episode, names):
        self.flat, self.episodes, self.current_episode, self.sim = flat, [episode], episode, self
        self.task, self.steps = SimpleNamespace(actions=dict(zip(names, Action, strict=True))), 0
        self.world, self.camera = Simulator(flat.scene, depth_size=SIZE), Camera(flat.scene, Robot())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def reset(self):
        self.world.reset(self.flat.start)
        self.episode_over = False
        return self._frames(None)

    def step(self, action):
        assert not self.episode_over
        self.steps, self.episode_over = self.steps + 1, action["action"].lower() == "stop"
        return self._frames(self.task.actions[action["action"]])

    def _frames(self, action):
        seen = self.world.step(Command(action, depth=True))
        self.previous_step_collided = seen.collided
        depth = (np.where(seen.depth > 0, seen.depth, 9).clip(0.5, 5)[..., None] - 0.5) / 4.5
        rgba = np.zeros((*seen.depth.shape, 4), np.uint8)
        bed = self.flat.scene.things.index(self.flat.scene.find("bed")[0])
        rgba[..., 0] = 255 * (self.camera.look(seen.pose, SIZE)[1] == bed)
        return {"depth": depth, "rgb": rgba[:, :, :3]}

    def get_agent_state(self):
        half = self.world.pose.heading / 2
        rotation = SimpleNamespace(w=-math.cos(half), x=0, y=-math.sin(half), z=0)  # either sign is the same
        return SimpleNamespace(position=np.float32(self.world.pose.position), rotation=rotation)

    def get_metrics(self):
        goals = view_points(self.flat.scene, Robot(), self.flat.scene.find("bed")[0])
        distance = np.float32(self.world.floorplan.distance(self.world.pose.position, goals))
        return {"distance_to_goal": distance, "collisions": {"count": 0}}


class RedIsBed:
    identity = {"name": "red is bed"}  # noqa: RUF012

    def detect(self, colour, phrases):
        mask = colour[..., 0] > 0
        if not mask.any():
            return []
        (top, left), (bottom, right) = (
            end(np.argwhere(mask), axis=0) / mask.shape for end in (np.min, np.max)
        )
        return [Detection("bed", 0.9, Box(left, top, right, bottom), mask)]

    def outline(self, colour, detection):
        return detection


@pytest.mark.parametrize("vlnce", [False, True])
def test_the_habitat_script_reaches_the_goal_and_resumes(
    vlnce, server, shipped, flat, monkeypatch, tmp_path, capsys
):
    episode = SimpleNamespace(episode_id=7, scene_id="data/flat.basis.glb", object_category="bed")
    names = ["stop", "move_forward", "turn_left", "turn_right"]
    if vlnce:
        episode.instruction = SimpleNamespace(instruction_text="Stop next to the bed.")
        names = list(map(str.upper, names))
    env = Env(flat, episode, names)
    lab = SimpleNamespace(Env=lambda _: env, get_config=lambda *_: SimpleNamespace(habitat=HABITAT_LAB))
    extensions = SimpleNamespace(get_extended_config=lambda *_: VLN_CE)
    monkeypatch.setitem(sys.modules, "habitat", lab)
    monkeypatch.setitem(sys.modules, "habitat_extensions.config.default", extensions)
    monkeypatch.setattr(server.service.navigators, "detector", RedIsBed())
    options = ["--config", "task.yaml", "--out", str(tmp_path), "--url", server.url, *["--vlnce"] * vlnce]
    monkeypatch.setattr(sys, "argv", ["sightcheck_habitat.py", *options])

    shipped.habitat.main()
    steps, log = env.steps, tmp_path / "episodes.jsonl"
    whole = log.read_bytes()
    log.write_bytes(whole + whole[:40])  # as a kill leaves it
    shipped.habitat.main()

    first, second = map(json.loads, capsys.readouterr().out.splitlines())
    assert first == second and first["distance_to_goal"] < 1 and env.steps == steps
    assert log.read_bytes() == whole
    assert "red is bed" in (tmp_path / "flat-7.html").read_text()
    assert (tmp_path / "predictions.json").exists() == vlnce
    if vlnce:
        path = json.loads((tmp_path / "predictions.json").read_text())["7"]
        assert [one["stop"] for one in path] == [False] * steps + [True]
        assert path[0]["heading"] == pytest.approx(flat.start.heading)
        episode.instruction.instruction_id = "31"  # as in RxR
        shipped.habitat.main()
        row = json.loads((tmp_path / "predictions.jsonl").read_text())
        assert row["instruction_id"] == 31 and row["path"][-1] == path[-1]["position"]
        assert all(before != after for before, after in pairwise(row["path"]))

    with log.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        with pytest.raises(SystemExit, match="in use by another run"):
            shipped.habitat.main()
    episode.object_category, episode.instruction = "fridge", None
    with pytest.raises(SystemExit, match="another data set or split"):
        shipped.habitat.main()
    episode.episode_id = "../up"
    assert "/" not in shipped.habitat.key_of(episode)


def test_habitats_depth_becomes_metres_and_its_clipped_ends_no_reading(shipped):
    metres = shipped.habitat.metres

    assert metres(np.float32([0, 0.5, 1]), DEPTH).tolist() == [0, 2.75, 0]
    assert metres(np.float32([0.5, 2.75, 5]), DEPTH | {"normalize_depth": False}).tolist() == [0, 2.75, 0]


def test_the_served_files_have_an_old_pythons_syntax_and_the_client_needs_only_the_standard_library(server):
    client, _ = (
        ast.parse(server.http.get(f"/v1/navigate/clients/{name}").text, feature_version=(3, 6))
        for name in ("sightcheck_client.py", "sightcheck_habitat.py")
    )
    nodes = list(ast.walk(client))
    imported = [name.name for node in nodes if isinstance(node, ast.Import) for name in node.names]
    imported += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]

    assert imported and {name.partition(".")[0] for name in imported} <= sys.stdlib_module_names


def test_the_client_passes_on_a_refusal_and_refuses_depth_in_whole_numbers(server, shipped):
    with pytest.raises(shipped.client.ServiceError, match="401: The token"):
        shipped.client.Episode(server.url, token="another", goal="bed")
    episode = shipped.client.Episode(server.url, goal="bed", own_detector=True)
    with pytest.raises(ValueError, match="metres"), episode:
        episode.act(np.zeros(3, "f4"), np.float32(0), depth=np.ones((24, 32), "u2"), detections=[])

    assert not server.http.get(f"/v1/navigate/{episode.id}").json()["open"]


def test_the_client_names_a_value_that_it_cannot_send(server, shipped):
    with pytest.raises(TypeError, match="A Robot cannot be sent"):
        shipped.client.Episode(server.url, goal="bed", robot=Robot())
