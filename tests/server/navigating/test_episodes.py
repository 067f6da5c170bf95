import base64
import json
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from threading import Event

import numpy as np
import pytest

from sightcheck.core.errors import SightcheckError
from sightcheck.navigation.agent import Agent
from sightcheck.navigation.driving import drive
from sightcheck.navigation.planners.rules import RulePlanner
from sightcheck.navigation.senses import Action, Command, Robot, Task
from sightcheck.navigation.simulator.labels import Noise
from sightcheck.navigation.simulator.simulator import Simulator

ROUTE = "/v1/navigate"
POSE = {"position": [0, 0, 0], "heading": 0}
WALL = np.full((24, 32), 2, "<f4")


@dataclass
class Remote:
    episode: object

    def act(self, seen):
        found = seen.detections and [
            {"label": one.label, "score": one.score, "box": one.box.coordinates, "mask": one.mask}
            for one in seen.detections
        ]
        pose = seen.pose.position, seen.pose.heading
        action, *frames = self.episode.observe(*pose, seen.collided, seen.depth, seen.colour, found)
        return Command(None if action is None else Action(action), *frames)


def walk(agent, flat):
    return drive(agent, Simulator(flat.scene, labels=Noise(seed=1), colour_size=(64, 48)), flat.start)


def packed(array, content=None):
    data = base64.b64encode(zlib.compress(array.tobytes()) if content is None else content).decode()
    return {"width": array.shape[1], "height": array.shape[0], "data": data}


def opened(server):
    """The path of an episode that now waits for observation 1, with depth."""
    path = server.http.post(ROUTE, json={"goal": "bed", "own_detector": True}).headers["Location"]
    assert server.http.post(f"{path}/observations", json={"number": 0, **POSE}).json()["depth"]
    return path


def post(server, path, **changes):
    fields = {"number": 1, **POSE, "depth": packed(WALL), "detections": []} | changes
    headers = {"Content-Type": "application/json"}
    return server.http.post(f"{path}/observations", content=json.dumps(fields), headers=headers)


def test_episodes_at_once_take_the_same_actions_as_in_process_though_answers_are_lost(
    server, shipped, flat, metric, tmp_path, monkeypatch
):
    tasks = {"goal": Task("object", "bed"), "instruction": Task("instruction", "Stop by the fridge.")}
    here = [walk(Agent(task, Robot()), flat) for task in tasks.values()]
    stopped = metric(server, "episodes_total", ending="stopped")
    monkeypatch.setattr(shipped.client, "PAUSE", 0)

    class Lossy(shipped.client.Episode):
        lost = None

        def _once(self, method, path, body):
            answer = super()._once(method, path, body)
            if path.endswith("observations") and body != self.lost and json.loads(answer)["action"] in (0, 1):
                self.lost = body
                raise shipped.client.ServiceError("The answer was lost.")
            return answer

    def remotely(field):
        with Lossy(server.url, own_detector=True, **{field: tasks[field].text}) as episode:
            walked = walk(Remote(episode), flat)
        episode.save_replay(tmp_path / field)
        return walked, episode.close()

    with ThreadPoolExecutor() as pool:
        there, states = zip(*pool.map(remotely, tasks), strict=True)

    assert list(there) == here and here[0].actions != here[1].actions
    assert here[0].actions.count(Action.FORWARD) > 8
    assert [(one["status"], one["steps"]) for one in states] == [("stopped", len(w.actions)) for w in here]
    assert metric(server, "episodes_total", ending="stopped") == stopped + 2
    assert "No scorer has checked" in (tmp_path / "goal").read_text()


@pytest.mark.parametrize(
    ("changes", "status", "said"),
    [
        ({"position": [float("nan"), 0, 0]}, 422, "position.0"),
        ({"heading": float("inf")}, 422, "heading"),
        ({"position": [25, 0, 0]}, 422, "25.0 m from the last"),
        ({"number": 2}, 409, "the next is 1"),
        ({"number": 0, "heading": 1}, 409, "the next is 1"),
        ({"depth": None}, 422, "asked for it"),
        ({"depth": packed(-WALL)}, 422, "negative"),
        ({"depth": packed(1000 * WALL)}, 422, "millimetres"),
        ({"depth": packed(WALL.astype("<f8"))}, 422, "holds more"),
        ({"depth": packed(WALL.astype("<u2"))}, 422, "holds fewer"),
        ({"depth": packed(WALL, WALL.tobytes())}, 422, "zlib"),
        ({"depth": packed(WALL) | {"width": 100_000}}, 422, "depth.width"),
        ({"colour": packed(np.zeros((32, 24, 3), "u1"))}, 422, "same view"),
        ({"detections": None}, 422, "even as []"),
        ({"detections": [{"label": "bed", "score": 1, "box": [3, 4, 20, 20]}]}, 422, "fractions"),
        ({"detections": [{"label": "bed", "score": 1, "box": [0, 0, 1, 1]}] * 101}, 413, "detections"),
        ({"color": None}, 422, "color"),
    ],
)
def test_an_unsound_observation_is_refused_and_can_be_sent_again(server, changes, status, said):
    path = opened(server)

    refused = post(server, path, **changes)

    assert (refused.status_code, said in refused.json()["detail"]) == (status, True), refused.text
    assert post(server, path).status_code == 200
    server.http.delete(path)


def test_a_robot_may_mark_no_reading_as_ros_does_and_have_no_colour_camera(server):
    def trace_with(hole):
        path, depth = opened(server), WALL.copy()
        depth[:, :3] = hole
        for number in (1, 2):
            post(server, path, number=number, depth=packed(depth)).raise_for_status()
        server.http.delete(path)
        return server.http.get(f"{path}/trace").json()

    marked = trace_with([np.nan, np.inf, -np.inf])

    assert marked == trace_with(0) and marked["turns"]


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"goal": "bed", "instruction": "Go."},
        {"goal": " "},
        {"goal": "bed", "robot": {"step": 25}},
        {"goal": "bed", "layers": ["gate"]},
        {"goal": "bed", "max_steps": 10**6},
        {"goal": "bed", "planner_url": "anywhere"},
    ],
)
def test_an_unsound_task_opens_nothing(server, metric, fields):
    assert server.http.post(ROUTE, json=fields | {"own_detector": True}).status_code == 422
    assert metric(server, "open_episodes") == 0


def test_it_is_ready_without_a_verifier_and_needs_the_token(server):
    assert server.http.get("/readyz").json()["model_version"] is None
    assert server.http.post("/v1/verify").status_code == 404
    assert server.http.post(ROUTE, json={"goal": "bed"}, headers={"Authorization": ""}).status_code == 401
    assert server.http.get(f"{ROUTE}/{'0' * 32}").status_code == 404
    assert "$defs" not in server.http.get("/openapi.json").text


def test_episodes_are_bounded_in_number_and_idle_time_and_end_with_the_service(
    serving, monkeypatch, tmp_path
):
    monkeypatch.setenv("SIGHTCHECK_JOBS", str(tmp_path))
    with serving(None, navigation_only=True, episodes=2) as server:
        closed, idle, episodes = opened(server), opened(server), server.service.episodes
        full = server.http.post(ROUTE, json={"goal": "bed", "own_detector": True})
        assert (full.status_code, "Retry-After" in full.headers) == (429, True)

        assert server.http.delete(closed).json()["status"] == "broken off"
        assert "was closed" in post(server, closed).json()["detail"]
        lively = opened(server)
        episodes._known[idle.rpartition("/")[2]].heard -= 601
        episodes.tend()

        assert "--idle-seconds" in post(server, idle).json()["detail"]
        assert post(server, lively).status_code == 200 and opened(server)
    assert "service stopped" in server.service.jobs.store.read(lively.rpartition("/")[2]).detail


def test_a_retry_waits_for_a_slow_planner_and_a_failing_one_ends_only_its_episode(
    server, monkeypatch, metric
):
    asked, released = Event(), Event()

    class Failing(RulePlanner):
        def decompose(self, task):
            asked.set()
            released.wait(120)
            raise SightcheckError("The planner is down.")

    other = opened(server)
    monkeypatch.setattr(server.service.navigators, "planner", Failing())
    path = server.http.post(ROUTE, json={"goal": "bed", "own_detector": True}).headers["Location"]
    with ThreadPoolExecutor() as pool:
        first = pool.submit(post, server, path, number=0)
        asked.wait(120)
        statuses = post(server, path, number=0).status_code, post(server, other).status_code
        released.set()

    assert (*statuses, first.result().status_code) == (429, 200, 502)
    assert post(server, path, number=0).json() == {"detail": "The planner is down."}
    server.http.delete(other)
    assert metric(server, "open_episodes") == 0


def test_the_served_verifier_rules_on_stops(serving, tiny_verifiers, shipped, flat, metric, monkeypatch):
    with serving(tiny_verifiers.better) as server:
        served = server.service.model.served
        judge = served.verifier.judge
        monkeypatch.setattr(
            served.verifier, "judge", lambda asked: [replace(v, ok=False) for v in judge(asked)]
        )
        server.service.navigators.check_stops = True
        with shipped.client.Episode(server.url, goal="fridge", own_detector=True, max_steps=30) as episode:
            walk(Remote(episode), flat)
        trace = server.http.get(f"{ROUTE}/{episode.id}/trace").json()

        assert any("verifier sees no fridge" in turn["ruling"]["reason"] for turn in trace["turns"])
        assert served.version in trace["models"]["verifier"] and metric(server, "verdicts_total") > 0
