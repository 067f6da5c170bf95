from collections import Counter
from itertools import pairwise
from math import dist
from pathlib import Path

import pytest

from sightcheck.data.readers import read_source
from sightcheck.navigation.episodes import read_episodes
from sightcheck.navigation.harness.claims import claim_about
from sightcheck.navigation.houses.catalogue import CATALOGUE
from sightcheck.navigation.houses.folder import is_generated, write_houses
from sightcheck.navigation.scene_files import open_scene


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("houses") / "out"
    write_houses(folder, houses=2, episodes_each=3, seed=1)
    return folder


def test_a_house_and_its_episodes_depend_on_the_seed_alone_and_are_stamped(sightcheck, written):
    told = sightcheck("data", "houses", "--out", "out", "--houses", 1, "--episodes", 3, "--seed", 1, "--json")
    assert (told.json["object"], told.json["instruction"]) == (3, 3)
    assert len(contents(Path("out/scenes")).items() & contents(written / "scenes").items()) == 2
    for kind in ("object", "instruction"):
        assert read_episodes(Path("out", kind)) == read_episodes(written / kind)[:3]
    assert (is_generated(Path("out/object")), is_generated(Path())) == (True, False)


def test_a_search_ends_beside_any_instance_and_starts_well_away(written):
    for episode in read_episodes(written / "object"):
        scene = open_scene(episode, written)
        walk = scene.floorplan(episode.robot).distance(episode.start.position, episode.goals)
        assert walk == pytest.approx(episode.shortest, abs=0.05)
        assert episode.shortest >= 2
        for thing in scene.find(episode.task.text):
            assert min(dist(goal, thing.low) for goal in episode.goals) < 2.5


def test_a_route_leads_from_the_start_to_the_last_thing_named(written):
    episodes = read_episodes(written / "instruction")
    for episode in episodes:
        route, (goal,) = episode.locations, episode.goals
        assert 5 <= episode.shortest <= 15
        assert sum(dist(a, b) for a, b in pairwise(route)) == pytest.approx(episode.shortest, rel=0.1)
        assert max(dist(route[0], episode.start.position), dist(route[-1], goal)) < 0.05
        things = open_scene(episode, written).find(episode.task.text.rstrip(".").split()[-1])
        assert min(dist(goal, thing.low) for thing in things) < 3.2
    assert any(abs(one.goals[0][1] - one.start.position[1]) > 2 for one in episodes)


def test_views_are_a_source_of_the_stop_gates_claims_each_as_often_true_as_false(sightcheck):
    told = sightcheck("data", "house-views", "--out", "views", "--houses", 2, "--json").json
    source = read_source(Path("views"))
    assert (len(source.claims), source.problems) == (told["claims"], [])
    true, false = (Counter(row.claim for row in source.claims if row.label is x) for x in (True, False))
    assert true == false
    asked = [row for row in source.claims if row.kind == "presence"]
    assert {row.claim for row in asked} <= set(map(claim_about, CATALOGUE))
    faced = [row for row in asked if row.claim == claim_about(row.pictures[0].stem.split("-")[-1])]
    assert [row.label for row in faced] == [True] * told["views"]
    assert all(row.boxes for row in source.claims if row.kind == "absence" and not row.label)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["houses", "--out", "mine"], "new or empty folder"),
        (["houses", "--out", "new", "--houses", 0], "from 1 to 1,000"),
        (["houses", "--out", "new", "--episodes", 101], "from 1 to 100"),
        (["house-views", "--out", "mine"], "new or empty folder"),
        (["house-views", "--out", "new", "--houses", -1], "from 1 to 1,000"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_lost(sightcheck, arguments, cause):
    Path("mine").mkdir()
    Path("mine/scene.glb").write_text("my scene")
    ended = sightcheck("data", *arguments)
    assert (ended.status, contents(Path())) == (2, {Path("mine/scene.glb"): b"my scene"})
    assert cause in ended.err
