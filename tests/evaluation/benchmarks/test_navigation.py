import gzip
import json
import math
import shutil
from dataclasses import replace
from itertools import pairwise

import pytest

from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.files import read_json, read_json_lines, write_json
from sightcheck.evaluation.benchmarks.navigation import evaluate, score
from sightcheck.evaluation.benchmarks.navigation_scores import MEASURES
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.comparison import compare_runs
from sightcheck.evaluation.runs import read_run
from sightcheck.navigation.episodes import read_episodes, write_episodes


@pytest.fixture
def r2r(tmp_path):
    """Four episodes of two scenes that are not here, in R2R's own format. Each goal is 8 m along +X."""
    episodes = [
        {
            "episode_id": id,
            "scene_id": f"mp3d/{scene}/{scene}.glb",
            "start_position": [0, 0, 0],
            "start_rotation": [0, 0, 0, 1],
            "info": {"geodesic_distance": 8},
            "goals": [{"position": [8, 0, 0], "radius": 3}],
            "instruction": {"instruction_text": "Stop by the bed."},
        }
        for id, scene in enumerate("aabb", start=1)
    ]
    truths = {id: {"locations": [[0, 0, 0], [4, 0, 0], [8, 0, 0]]} for id in "1234"}
    for name, content in (("val_unseen", {"episodes": episodes}), ("val_unseen_gt", truths)):
        (tmp_path / f"{name}.json.gz").write_bytes(gzip.compress(json.dumps(content).encode()))
    return Options(data=str(tmp_path / "val_unseen.json.gz"))


def route(*flat, stop=True):
    steps = [{"position": [x, 0, z], "heading": 0, "stop": False} for x, z in flat]
    return [*steps, steps[-1] | {"stop": stop}]


def scored(options, predictions, tmp_path):
    write_json(tmp_path / "given.json", predictions)
    return score(options, tmp_path / "given.json", None).as_json()


def values(figures):
    return {measure: figures[measure]["value"] for measure in MEASURES}


def test_the_leaderboards_file_gets_the_figures_worked_by_hand(r2r, tmp_path):
    predictions = {
        "1": route((0, 0), (4, 3), (8, 0)),  # 10 m, and 3 m off the reference once
        "2": route((0, 0), (4, 0), (8, 0), stop=False),
        "3": route((0, 0), (4, 0)) + route((8, 0)),  # nothing follows a stop
    }
    figures = scored(r2r, predictions, tmp_path)
    detour, short = math.exp(-3 / 9), math.exp(-4 / 9)
    expected = [1 / 4, 0.8 / 4, 2 / 4, (0 + 0 + 4 + 8) / 4, (detour + 1 + short + 0) / 4, detour / 4]
    assert values(figures) == pytest.approx(dict(zip(MEASURES, expected, strict=True)), abs=1e-4)
    assert figures["success"]["n"] == 4 and figures["success"]["low"] < 0.25 < figures["success"]["high"]
    assert figures["navigation_error"]["low"] == 0
    assert figures["kinds"] == {"instruction": {measure: figures[measure] for measure in MEASURES}}
    assert (figures["generated"], figures["straight_lines"], figures["not_stopped"]) == (False, 4, 1)
    for said in ("not Habitat's", "straight lines", "Only 3 of the data's 4", "count as wrong"):
        assert said in " ".join(figures["notes"])


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        ([], "maps episodes' ids"),
        ({"9": route((0, 0))}, "episode '9': .* has no case"),
        ({"1": []}, r"episode '1': \[\] should be a list"),
        ({"1": [*route((0, 0)), {"position": [1, 2], "stop": True}]}, "episode '1', entry 3: position"),
        ({"1": [{"position": [0, 0, 0]}]}, "entry 1: stop"),
        ({"1": route((1e300, 0))}, "entry 1: position"),
    ],
)
def test_a_faulty_prediction_is_named(r2r, tmp_path, predictions, message):
    with pytest.raises(InputError, match=message):
        scored(r2r, predictions, tmp_path)


def test_a_missing_scene_is_refused_before_any_episode_runs(r2r, tmp_path):
    with pytest.raises(InputError, match=r"mp3d/a/a\.glb is not near the episodes.*--scenes"):
        evaluate(r2r, tmp_path / "out")
    assert not (tmp_path / "out").exists()
    with pytest.raises(InputError, match=r"mp3d/a/a\.glb is not under"):
        scored(replace(r2r, scenes=tmp_path), {"1": route((0, 0))}, tmp_path)


def test_a_run_says_what_it_was_and_links_its_replays(walked):
    figures = walked.figures
    assert (figures["benchmark"], figures["generated"]) == ("sightcheck generated houses", True)
    assert "labels with noise" in figures["perception"] and figures["straight_lines"] == 0
    assert [figures["kinds"][kind]["success"]["n"] for kind in ("object", "instruction")] == [2, 2]
    assert (figures["spl"]["n"], figures["ndtw"]["n"]) == (4, 2) and figures["spl"]["low"] is not None
    [replay] = figures["replays"]
    assert (walked.out / replay).is_file() and replay in (walked.out / "samples.html").read_text()


def test_a_predictions_heading_is_the_one_that_vln_ce_reports(walked):
    """There, a robot with heading h walks along (-sin h, -cos h)."""
    starts = {episode.id: episode.start for episode in read_episodes(walked.houses)}
    agreeing = []
    for id, steps in read_json(walked.out / "predictions.json").items():
        assert steps[0]["heading"] == pytest.approx(starts[id].heading) and len(steps) <= 31
        assert all(abs(step["heading"]) <= math.pi for step in steps)
        assert not any(step["stop"] for step in steps[:-1])
        for before, after in pairwise(steps):
            x, _, z = (b - a for a, b in zip(before["position"], after["position"], strict=True))
            if math.isclose(math.hypot(x, z), 0.25):
                agreeing.append(-x * math.sin(after["heading"]) - z * math.cos(after["heading"]))
    assert len(agreeing) > 4 and agreeing == pytest.approx([0.25] * len(agreeing))


def test_score_gives_a_runs_figures_from_either_of_its_files(walked, tmp_path):
    for name, data in (("predictions.json", "generated"), ("samples.jsonl", str(walked.houses))):
        figures = score(Options(data=data, seed=1), walked.out / name, tmp_path / name).as_json()
        assert figures["kinds"] == walked.figures["kinds"] and figures["generated"]
    searches = score(Options(data=str(walked.houses), kind="object"), walked.out, None).as_json()
    assert searches["kinds"] == {"object": walked.figures["kinds"]["object"]}
    comparison = compare_runs(read_run(str(walked.out)), read_run(str(tmp_path / "predictions.json")))
    assert [each["difference"]["value"] for each in comparison["measures"].values()] == [0] * len(MEASURES)


def test_predictions_of_another_seed_are_told_which_seed_was_taken(tmp_path):
    with pytest.raises(InputError, match="generated with --seed 0 has no case 'house-5-001-0'"):
        scored(Options(data="generated"), {"house-5-001-0": route((0, 0))}, tmp_path)


def test_a_run_resumes_to_the_same_routes_with_or_without_replays(walked, tmp_path, capsys):
    out = shutil.copytree(walked.out, tmp_path / "out")
    first, *kept = (out / "samples.jsonl").read_text().splitlines(keepends=True)
    assert "replay" in json.loads(first)
    (out / "samples.jsonl").write_text("".join(kept))
    evaluate(replace(walked.options, replays=0), out)
    assert "3 samples are already answered" in capsys.readouterr().err
    assert read_json(out / "predictions.json") == read_json(walked.out / "predictions.json")
    with pytest.raises(InputError, match="layers was"):
        evaluate(replace(walked.options, layers="none"), out)


def test_a_planner_that_fails_is_an_error_and_no_failure(walked, chat_server, tmp_path):
    server = chat_server(lambda _: (400, {"error": {"message": "Not today."}}, {}))
    options = Options(data=str(walked.houses), limit=1, max_steps=2, model="large", base_url=server.url)
    with pytest.raises(SightcheckError, match="Not today"):
        evaluate(options, tmp_path)
    assert "error" in read_json_lines(tmp_path / "samples.jsonl")[0]
    assert not (tmp_path / "figures.json").exists()
    with pytest.raises(SightcheckError, match="this sample failed"):
        score(options, tmp_path, None)


def test_a_test_split_gets_its_predictions_and_no_figures(walked, tmp_path):
    [episode, *_] = read_episodes(walked.houses / "instruction")
    write_episodes(tmp_path / "test.json.gz", [replace(episode, goals=(), shortest=None, locations=())])
    options = Options(str(tmp_path / "test.json.gz"), scenes=walked.houses, detector="labels", max_steps=2)
    figures = evaluate(replace(options, replays=0), tmp_path / "out").as_json()
    assert "success" not in figures and "only a leaderboard can score" in " ".join(figures["notes"])
    assert len(read_json(tmp_path / "out/predictions.json")[episode.id]) == 3
    with pytest.raises(InputError, match="states no goal"):
        score(options, tmp_path / "out/predictions.json", None)
