import json

import pytest

from sightcheck.core.scores_log import SampleScore, write_scores


def respond(request):
    """Looks at a3.png and a4.png, or the first photos of another bridge, and then cites all that it may."""
    if isinstance(content := request["messages"][0]["content"], str):
        photos = ["a3.png", "a4.png"] if "a3.png" in content else ["b1.png", "b2.png"]
        return json.dumps({"notes": "", "step": {"action": "COMPARE", "photos": photos}})
    seen = ["a3.png", "a4.png", "ghost.png"] if "a3.png" in json.dumps(content) else ["b1.png"]
    cited = [{"photo": name, "shows": "rust"} for name in seen]
    return json.dumps(
        {"notes": "", "step": {"action": "RESPOND", "answer": "Rusty.", "citations": cited, "rating": 0}}
    )


def test_a_run_sees_no_truth_survives_a_failure_and_compares_with_the_baselines(
    sightcheck, bridge_eqa, chat_server, tmp_path
):
    refusal = 400, {"error": {"message": "not now"}}, {}
    server = chat_server(
        lambda request: refusal if "Is the bridge open" in str(request) else respond(request)
    )
    command = "eval", "inspection", "--data", bridge_eqa.root, "--json"
    model = "--model", "large", "--base-url", server.url
    failed = sightcheck(*command, *model, "--out", "emvr")
    assert (failed.status, failed.out) == (1, "") and "1 of 6 samples failed" in failed.err
    assert not any(truth in str(server.requests) for truth in ("It has failed", "On the cap", "It rusts"))

    server.reply, server.requests = respond, []
    found = sightcheck(*command, *model, "--out", "emvr").json
    assert all("Is the bridge open" in str(request) for request in server.requests)
    assert found["citation_precision"]["value"] == 0.4  # 0, 1/2, 1/2, 1 and 0
    assert (found["rating_exact"]["value"], found["rating_within_one"]["value"]) == (0.2, 0.4)
    assert (found["turns"], found["malformed_actions"], found["invented_citations"]) == (12, 3, 3)
    assert "Where is the rust?" in (tmp_path / "emvr" / found["reports"][0]).read_text()
    again = sightcheck("score", "inspection", "--data", bridge_eqa.root, "--predictions", "emvr", "--json")
    assert again.json == {key: value for key, value in found.items() if key not in ("page", "reports")}
    assert "method was" in sightcheck(*command, *model, "--out", "emvr", "--method", "socratic").err

    near = sightcheck(*command, *model, "--out", "nearest", "--method", "nearest", "--cite", 1, "--limit", 2)
    assert near.json["citation_precision"]["value"] == 1  # the deck, and the rust
    sightcheck(*command, "--out", "random", "--method", "random", "--cite", 6)
    recall = sightcheck("compare", "emvr", "random", "--json").json["measures"]["citation_recall"]
    assert (recall["a"]["value"], recall["b"]["value"]) == (0.4667, 1)


def test_generated_inspections_are_labelled_wherever_they_are_read_from(sightcheck, tmp_path):
    options = "--method", "random", "--limit", 3, "--seed", 5, "--json"
    drawn = sightcheck("eval", "inspection", "--data", "generated", "--out", "drawn", *options).json
    assert drawn["generated"] and drawn["samples"] == 3 and "BridgeEQA" not in json.dumps(drawn)
    [folder] = (tmp_path / "drawn/generated").iterdir()
    read = sightcheck("eval", "inspection", "--data", folder, "--out", "read", *options).json
    assert (read["benchmark"], read["types"]) == (drawn["benchmark"], drawn["types"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--method", "best"], "choose one of multi-frame"),
        (["--cite", 2], "--cite is for random and nearest"),
        (["--method", "random", "--check-citations"], "is a baseline"),
        (["--strategy", "region"], "means nothing to inspection"),
        (["--split", "val"], "no val.db here"),
    ],
)
def test_a_wrong_option_is_refused_before_any_work(sightcheck, bridge_eqa, tmp_path, options, message):
    ended = sightcheck("eval", "inspection", "--data", bridge_eqa.root, "--out", "run", *options)
    assert ended.status == 2 and message in ended.err and not (tmp_path / "run").exists()


@pytest.fixture
def judged(tmp_path):
    relevance = {"1": 0.1, "2": 0.4, "3": 0.4, "4": 0.7, "6": 0.9}
    scores = [
        SampleScore("BridgeEQA", id, "AB"[id > "3"], "other", {"citation_relevance": value})
        for id, value in relevance.items()
    ]
    write_scores(tmp_path / "run", scores)
    return tmp_path / "people.csv"


@pytest.mark.parametrize(
    "table",
    [
        "id,score\n1,0\n2,0.5\n3,0.25\n4,1\n6,0.75\n",
        "id,person,score\n1,p,0\n2,p,0\n2,q,1\n3,p,25%\n4,q,1\n4,p,\n6.0,p,0.75\nMean,,0.5\n",
        "\ufeffPeople's scores;;\r\n\r\nQuestion ID;Score 1;Score 2\r\n1;0;0\r\n2;0,4;0,6\r\n3;0,25;n/a\r\n"
        ";;\r\n4;1;1\r\n6;;0,75\r\n",
    ],
)
def test_agreement_is_spearmans_of_the_peoples_mean(sightcheck, judged, table):
    judged.write_text(table, "utf-8", newline="")
    spearman = sightcheck("agreement", "run", judged, "--json").json["spearman"]
    # Ranks 1, 2.5, 2.5, 4, 5 against 1, 3, 2, 5, 4.
    assert (spearman["value"], spearman["n"]) == (round(8.5 / (9.5 * 10) ** 0.5, 4), 5)
    assert -1 <= spearman["low"] < spearman["value"] < spearman["high"] <= 1


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,score\n1,0\n2,good\n", "line 3: score is 'good'"),
        ("id,score\n1,0\n7,1\n", "line 3: the run has no sample '7'"),
        ("id,score\n1,0,5\n", "line 2: 3 cells"),
        ("id,first,second\n1,0,1\n", "line 1: the columns are"),
        ("id,score\n1,1\n2,1\n3,1\n", "nothing to rank"),
        ("id,score\n1,1\n", "1 of its samples"),
    ],
)
def test_a_faulty_table_of_scores_is_refused(sightcheck, judged, table, message):
    judged.write_text(table)
    ended = sightcheck("agreement", "run", judged)
    assert ended.status == 2 and message in ended.err


def test_the_checklist_gives_the_share_of_questions_that_meet_each_point(sightcheck, bridge_eqa, judged):
    (bridge_eqa.root / "B/images/b3.png").unlink()
    judged.write_text("id,score\n1,3\n2,2\n4,1\n")
    found = sightcheck(
        "data", "checklist", bridge_eqa.root, "--run", "run", "--people", judged, "--json"
    ).json
    shares = [found[point]["value"] for point in ("multi_view", "rated", "referenced", "agreement")]
    assert shares == [0.3333, 0.8333, 0.8333, -1] and found["missing_references"] == 1
    assert "data inspections" in sightcheck("data", "checklist", "generated").err
    assert "needs --run and --people" in sightcheck("data", "checklist", bridge_eqa.root).out
