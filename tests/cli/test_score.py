import json
from pathlib import Path

import pytest

from sightcheck.core.scores_log import read_scores
from sightcheck.evaluation.benchmarks.viverbench_rule import TASKS

# An output, and the verdict that the official rule reads in it.
AWKWARD = [
    ('{"answer": true}', True),
    ('<think>Perhaps {"answer": true}?</think>{"answer": false}', False),
    ('<think>{"answer": true}</think>I would rather not say.', None),
    ('<think>a</think>{"answer": false}</think>{"answer": true}', False),
    ('<think>a</think>b</think>{"answer": true}', None),  # only up to the second tag is read
    ('<think>So {"answer": true}, unless', True),  # a thought that never ends is searched
    ('<thinking>{"answer": true}</thinking>{"answer": false}', True),  # another tag
    ('<THINK>{"answer": true}</THINK>{"answer": false}', True),
    ('```json\n{\n  "answer"\t:\n false,\n}\n```', False),
    ('{"answer": false} or rather {"answer": true}', False),
    ('{"answer": True}', None),
    ('{"answer": FALSE} {"answer": true}', True),
    ('{"Answer": true}', None),
    ('{"answer": "true"}', None),
    ("{'answer': true}", None),
    ('{"answer": true/false}', True),
    ('{"answer": falsey}', False),
    ("true", None),
    ("", None),
    (['{"answer": false}', '{"answer": true}'], False),
    (['<think>{"answer": false}</think>{"answer": true}'], True),
    (None, None),
]


def saved(rows):
    Path("model.json").write_text(json.dumps(rows))
    return "score", "viverbench", "--predictions", "model.json"


def row(task=TASKS[0], answer=True, output='{"answer": true}'):
    return {"task": task, "answer": answer, "output": output}


def test_awkward_outputs_score_exactly_as_by_the_official_rule(sightcheck):
    rows = [row(TASKS[0], truth, output) for output, _ in AWKWARD for truth in (True, False)]
    rows += [{"task": TASKS[1], "answer": True}, row(TASKS[1]), *map(row, TASKS[2:]), row("Poetry")]
    ended = sightcheck(*saved(rows), "--out", "scored", "--json")
    each = [found.scores["accuracy"] for found in read_scores(Path("scored"))]
    assert each[:44] == [read == truth for _, read in AWKWARD for truth in (True, False)]
    # 13 outputs hold a verdict, and each is right under one of its two truths.
    assert ended.json["tasks"][TASKS[0]]["value"] == round(13 / 44, 4)
    assert ended.json["overall"]["value"] == round((13 / 44 + 1 / 2 + 14) / 16, 4)
    assert (ended.json["micro"]["value"], ended.json["micro"]["n"]) == (round(28 / 60, 4), 60)
    assert (ended.json["unreadable"], ended.json["read_in_thinking"]) == (19, 2)


def test_a_subset_averages_the_tasks_present_and_gives_the_official_figure_too(sightcheck):
    ended = sightcheck(*saved([row(), row(), row(), row(TASKS[5], False)]))
    assert "overall" in ended.out and "0.500 (" in ended.out
    assert "Only 2 of the 16 tasks" in ended.out and "gives 0.062" in ended.out


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "holds no predictions"),
        ([row(), 3], "model.json, entry 2: 3 is not a JSON object"),
        ([row(answer="maybe")], "entry 1: answer is 'maybe'"),
        ([row(output={"answer": True})], "entry 1: output is"),
        ([{"prompt_id": 1, "output": ""}], "need --data"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(sightcheck, rows, message):
    ended = sightcheck(*saved(rows))
    assert ended.status == 2
    assert message in ended.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("score mmlu --predictions x", "They are viverbench, refcoco, verifier"),
        ("score refcoco --predictions x --data y --judge z", "--judge means nothing to refcoco"),
        ("score refcoco --predictions x", "--data is missing"),
        ("eval viverbench --data generated --out o --base-url http://127.0.0.1", "--base-url needs --model"),
        ("eval viverbench --data none.parquet --out o --model m", "none.parquet: no such file"),
        ("eval refcoco --data generated --out o --limit 100001", "at most 100,000"),
        ("eval viverbench --data generated --out o", "`sightcheck run` trains one"),
    ],
)
def test_bad_usage_is_refused_before_anything_is_written(sightcheck, arguments, message):
    ended = sightcheck(*arguments.split())
    assert (ended.status, list(Path().iterdir())) == (2, [])
    assert message in ended.err


def test_eval_and_score_agree_and_never_call_the_generated_suite_viverbench(sightcheck, chat_server):
    server = chat_server(lambda request: '{"answer": true}')
    asking = "--model", "m", "--base-url", server.url, "--limit", 4
    ended = sightcheck("eval", "viverbench", "--data", "generated", "--out", "run", *asking, "--json")
    assert (ended.json["overall"]["value"], ended.json["prompt_tokens"]) == (0.5, 28)
    shown = [ended.out, ended.err, *(file.read_text() for file in Path("run").glob("*.*"))]
    for predictions in ("run", "run/samples.jsonl", "run/predictions.json"):
        scored = sightcheck("score", "viverbench", "--predictions", predictions, "--json")
        assert all(scored.json[key] == ended.json[key] for key in ("benchmark", "overall", "tasks"))
        shown.append(scored.out)
    assert not any("ViVerBench" in text for text in shown)


@pytest.mark.parametrize("name", ["predictions.json", "scores.jsonl", "samples_files/a.txt"])
def test_eval_does_not_overwrite_what_no_run_wrote(name, sightcheck, chat_server, tmp_path):
    (mine := tmp_path / name).parent.mkdir(exist_ok=True)
    mine.write_text("mine")
    server = chat_server(lambda request: "")
    asking = "--model", "m", "--base-url", server.url, "--limit", "2"
    ended = sightcheck("eval", "viverbench", "--data", "generated", "--out", ".", *asking)
    assert (ended.status, mine.read_text(), server.requests) == (2, "mine", [])


@pytest.mark.parametrize("name", ["figures.json", "scores.jsonl", "samples.html", "samples_files/a.txt"])
def test_score_does_not_overwrite_what_it_did_not_write(name, sightcheck, tmp_path):
    (mine := tmp_path / name).parent.mkdir(exist_ok=True)
    mine.write_text("mine")
    ended = sightcheck(*saved([row()]), "--out", ".")
    assert (ended.status, mine.read_text()) == (2, "mine")
    assert "would be overwritten" in ended.err


def test_score_replaces_its_own_earlier_scores(sightcheck):
    for answer in (True, False):
        assert sightcheck(*saved([row(answer=answer)]), "--out", "scored").status == 0
        assert [found.scores["accuracy"] for found in read_scores(Path("scored"))] == [answer]
