import gzip
import json
import math
from dataclasses import replace

import pytest

from sightcheck.core.errors import InputError
from sightcheck.navigation.episodes import Episode, read_episodes, write_episodes
from sightcheck.navigation.senses import Pose, Robot, Task

START = {"start_position": [1, 0.1, 2], "start_rotation": [0, math.sin(0.5), 0, math.cos(0.5)]}
ROUTE = START | {
    "episode_id": 7,
    "scene_id": "mp3d/zsNo4HB9uLZ/zsNo4HB9uLZ.glb",
    "info": {"geodesic_distance": 7.9},
    "goals": [{"position": [4, 0, 5], "radius": 3.0}],
    "instruction": {"instruction_text": "Exit the bedroom. ", "instruction_tokens": [1, 2]},
}


def save(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(json.dumps(value).encode()))
    return path


def searches(scene, count=1, **more):
    def seen_from(x):
        return [{"position": [9, 9, 9], "view_points": [{"agent_state": {"position": [x, 0, 0]}, "iou": 1}]}]

    episode = {"episode_id": "0", "scene_id": f"hm3d/val/001-{scene}/{scene}.basis.glb", "goals": []}
    return {
        "episodes": [START | episode | {"object_category": "tv_monitor"} | more] * count,
        "goals_by_category": {
            f"{scene}.basis.glb_tv_monitor": seen_from(1),
            f"{scene}.basis.glb_screen": seen_from(2),
        },
    }


def ruled(**rules):
    usual = {"robot": {}, "success_distance": 3, "sliding": True}
    return {"episodes": [ROUTE], "sightcheck": {"rules": {"7": usual | rules}}}


def test_r2r_comes_with_its_robot_and_reference_walk(tmp_path):
    save(tmp_path / "val.json.gz", {"episodes": [ROUTE]})
    save(tmp_path / "val_gt.json.gz", {"7": {"locations": [[1, 0, 2], [4, 0, 5]], "actions": [1, 0]}})
    (one,) = read_episodes(tmp_path)
    assert (one.id, one.task, one.goals) == ("7", Task("instruction", "Exit the bedroom."), ((4, 0, 5),))
    assert one.start.heading == pytest.approx(1) and one.locations == ((1, 0, 2), (4, 0, 5))
    assert (one.robot.turn_degrees, one.success_distance, one.sliding, one.shortest) == (15, 3, True, 7.9)


def test_rxr_turns_further_and_its_test_split_has_no_goals(tmp_path):
    hidden = ROUTE | {"goals": None, "instruction": {"instruction_text": "Go.", "language": "en-IN"}}
    (one,) = read_episodes(save(tmp_path / "test_guide.json.gz", {"episodes": [hidden]}))
    assert (one.robot.turn_degrees, one.sliding, one.goals, one.shortest) == (30, False, (), None)


def test_object_searches_get_distinct_ids_and_their_view_points(tmp_path):
    top = save(tmp_path / "val.json.gz", {"episodes": []})
    save(tmp_path / "content/a.json.gz", searches("a"))
    save(tmp_path / "content/b.json.gz", searches("b", count=2))
    episodes = read_episodes(top)
    assert [one.id for one in episodes] == ["a/0", "b/0", "b/1"] and read_episodes(tmp_path) == episodes
    assert {(one.task.text, one.goals, one.success_distance) for one in episodes} == {
        ("tv monitor", ((1, 0, 0),), 0.1)
    }


def test_ovon_counts_narrower_categories_too(tmp_path):
    file = save(tmp_path / "a.json.gz", searches("a", children_object_categories=["screen", "absent"]))
    (one,) = read_episodes(file)
    assert (one.goals, one.success_distance) == (((1, 0, 0), (2, 0, 0)), 0.25)


@pytest.mark.parametrize(("kind", "name"), [("instruction", "3"), ("object", "house/3")])
def test_written_episodes_come_back_whole(tmp_path, kind, name):
    task, goals = Task(kind, "bed", 90), ((1, 0, 1), (2, 0, 2))
    one = Episode(name, "scenes/house.glb", Pose((0, 1, 2), -2.5), task, Robot(radius=0.3), goals, 0.7, 4.0)
    one = replace(one, locations=goals if kind == "instruction" else ())
    write_episodes(tmp_path / kind / "val.json.gz", [one])
    (back,) = read_episodes(tmp_path)
    assert back.start.heading == pytest.approx(-2.5) and replace(back, start=one.start) == one


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ({"episodes": []}, "holds no episodes"),
        ({"episodes": [ROUTE, ROUTE]}, "2 episodes have the id 7"),
        ({"episodes": [ROUTE | {"start_position": [0, math.nan, 0]}]}, "episodes.0.start_position.1"),
        ({"episodes": [ROUTE | {"instruction": None}]}, "episode 7: it has neither"),
        (searches("a", object_category="bed"), "no view point of 'bed'"),
        ({"episodes": [ROUTE], "sightcheck": {"version": 2, "rules": {}}}, "sightcheck.version"),
        (ruled(robot={"turn_degrees": 0}), "rules.7.robot"),
        (ruled(max_steps=10**9), "rules.7.max_steps"),
    ],
)
def test_a_bad_file_is_refused_with_the_place(tmp_path, content, complaint):
    with pytest.raises(InputError, match=complaint):
        read_episodes(save(tmp_path / "val.json.gz", content))


@pytest.mark.parametrize("name", ["val.JSON.GZ", "val.json"])
def test_the_reference_walk_is_found_however_the_episodes_were_saved(tmp_path, name):
    text = b"\xef\xbb\xbf" + json.dumps({"episodes": [ROUTE]}, indent=1).replace("\n", "\r\n").encode()
    (tmp_path / name).write_bytes(text if name == "val.json" else gzip.compress(text))
    save(tmp_path / "val_gt.json.gz", {"7": {"locations": [[1, 0, 2]]}})
    assert read_episodes(tmp_path / name)[0].locations == ((1, 0, 2),)


def test_a_macs_hidden_files_and_a_windows_scene_id_change_nothing(tmp_path):
    save(tmp_path / "content/a.json.gz", searches("a", scene_id=r"hm3d\val\001-a\a.basis.glb"))
    (tmp_path / "content/._a.json.gz").write_bytes(b"\0\5\26\7")
    (one,) = read_episodes(save(tmp_path / "val.json.gz", {"episodes": []}))
    assert (one.id, one.goals) == ("a/0", ((1, 0, 0),))


def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("sightcheck.navigation.habitat_format.MOST_BYTES", 100)
    with pytest.raises(InputError, match="unpacks to more than"):
        read_episodes(save(tmp_path / "val.json.gz", {"episodes": [ROUTE]}))


def test_a_download_cut_short_is_refused(tmp_path):
    file = save(tmp_path / "val.json.gz", {"episodes": [ROUTE]})
    file.write_bytes(file.read_bytes()[:-20])
    with pytest.raises(InputError, match="cannot be read"):
        read_episodes(file)
