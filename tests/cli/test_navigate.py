import pytest

import sightcheck as package
from sightcheck.navigation.houses.house import House
from sightcheck.navigation.houses.parts import Furniture, Room
from sightcheck.navigation.senses import Action, Command, Pose
from sightcheck.navigation.trace import read_trace


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    file = tmp_path_factory.mktemp("scene") / "room.glb"
    House(rooms=(Room("bedroom", 0, 0, 5, 5),), furniture=(Furniture("bed", 3.6, 1.2),)).write(file)
    return file


def test_with_no_scene_it_searches_a_generated_house_and_scores_the_stop(sightcheck, tmp_path):
    ended = sightcheck("navigate", "--goal", "couch", "--out", "run", "--max-steps", 3, "--json")

    told = ended.json
    assert (ended.status, told["status"], told["success"], told["steps"]) == (0, "out of steps", False, 3)
    assert "noise" in told["models"]["perception"] and told["models"]["planner"] == "rules"
    assert "Step 0:" in ended.err and "Scored as a failure" in (tmp_path / told["page"]).read_text()


def test_the_default_houses_decoy_is_passed_over_and_the_guess_explained(sightcheck):
    """Its sofa is called a television from the front, and its television a bathtub."""
    told = sightcheck("navigate", "--goal", "television", "--out", "run").out

    assert "Scored as a success" in told and "Its reason: No television can be confirmed" in told


def test_only_a_scorer_calls_a_stop_a_success(sightcheck, room):
    options = "--scene", room, "--detector", "labels", "--start", "1,0,4,-45"

    scored = sightcheck("navigate", "--goal", "bed", "--out", "a", *options)
    unscored = sightcheck("navigate", "--instruction", "Stop by the bed.", "--out", "b", *options, "--json")

    assert "Scored as a success" in scored.out
    assert (unscored.json["status"], unscored.json["success"], unscored.json["score"]) == (
        "stopped",
        None,
        None,
    )


@pytest.mark.parametrize(("goal", "scored"), [("Find the Beds.", True), ("a bed", True), ("red bed", False)])
def test_a_goal_is_scored_unless_it_says_more_than_the_label(room, goal, scored):
    navigation = package.navigate(goal, scene=room, detector="labels", max_steps=1)

    assert (navigation.score is not None) == scored


@pytest.mark.parametrize(("kind", "slides"), [("goal", False), ("instruction", True)])
def test_only_an_instruction_slides_along_walls_as_in_the_benchmarks(room, monkeypatch, kind, slides):
    monkeypatch.setattr("sightcheck.navigation.agent.Agent.act", lambda *_: Command(Action.FORWARD))

    options = {"scene": room, "detector": "labels", "start": Pose((0.5, 0, 4), 0.8), "max_steps": 8}
    walk = package.navigate(**{kind: "bed"}, **options).walk

    assert walk.collisions and (walk.poses[-1].position[2] < 3.3) == slides


def test_a_users_scene_gets_the_real_detector_though_it_has_labels(room, monkeypatch):
    class Blind:
        def __init__(self, name):
            self.identity = {"name": name}

        def detect(self, colour, phrases):
            return []

    monkeypatch.setattr("sightcheck.navigation.casting._open_once", Blind)

    trace = package.navigate("bed", scene=room, start=Pose((1, 0, 4), -0.8), max_steps=2).trace

    assert "owlvit" in trace.models["perception"] and trace.objects == []


def test_it_overwrites_only_the_same_episode(sightcheck, room, tmp_path):
    def run(*more):
        return sightcheck(
            "navigate", "--scene", room, "--detector", "labels", "--max-steps", 2, "--goal", *more
        )

    (tmp_path / "index.html").write_text("mine")

    assert run("bed", "--out", ".").status == 2 and (tmp_path / "index.html").read_text() == "mine"
    assert [run("bed", "--out", "run").status for _ in range(2)] == [0, 0]
    assert "other settings: task" in run("lamp", "--out", "run").err
    assert read_trace(tmp_path / "run").task.text == "bed"


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ((), "goal or an instruction"),
        (("--goal", "giraffe"), "has no 'giraffe', only: bathtub"),
        (("--goal", "bed", "--scene", "absent.glb"), "absent.glb"),
        (("--goal", "bed", "--layers", "gate"), "stop_gate"),
        (("--goal", "bed", "--start", "1,2"), "X,Y,Z"),
        (("--goal", "bed", "--scene", "ROOM", "--start", "1,4,0"), "nearest place to stand"),
        (("--goal", "bed", "--scene", "ROOM", "--start", "1,0,nan"), "finite"),
        (("--goal", "bed", "--up", "z"), "--scene"),
        (("--goal", "bed", "--max-steps", 0), "at least 1 step"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(sightcheck, room, tmp_path, options, said):
    ended = sightcheck("navigate", "--out", "run", *(room if one == "ROOM" else one for one in options))

    assert (ended.status, said in ended.err) == (2, True), ended.err
    assert not (tmp_path / "run").exists()
