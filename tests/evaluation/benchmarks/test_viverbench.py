import io
import json
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.files import read_json, write_json
from sightcheck.evaluation.benchmarks import viverbench
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.benchmarks.viverbench_rule import TASKS, explanation_in
from sightcheck.verifier.chat.replies import verdict_in


def png(shade):
    Image.new("RGBA", (20, 16), (shade, 0, 0, 255)).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def rows():
    """Twins share a prompt_id, and so do tasks."""
    return [
        {
            "img": [png(shade) for shade in range((1, 2, 8)[number % 3])],
            "question": f"Is row {number} {answer}? Provide your evaluation as JSON.",
            "answer": answer,
            "explanation": None if answer else f"Fault {number}.",
            "task": task,
            "prompt_id": number % 4,
        }
        for number, task in enumerate(TASKS)
        for answer in (True, False)
    ]


def text_of(request):
    content = request["messages"][-1]["content"]
    return content if isinstance(content, str) else content[-1]["text"]


def knowing(request):
    """It gives the right reason on the first four tasks only."""
    number, answer = text_of(request).partition("?")[0].split()[2:]
    reason = f"Fault {number}." if int(number) < 4 else "Something else."
    return json.dumps({"answer": answer == "True", "explanation": reason})


@pytest.fixture
def options(tmp_path, chat_server):
    (tmp_path / "copy/data").mkdir(parents=True)
    for index, part in enumerate((rows()[:20], rows()[20:])):
        pq.write_table(pa.Table.from_pylist(part), tmp_path / f"copy/data/train-{index}.parquet")

    def make(reply=knowing, **more):
        server = chat_server(reply)
        return Options(
            **{"data": str(tmp_path / "copy"), "model": "m", "base_url": server.url} | more
        ), server

    return make


def test_a_copy_is_asked_with_all_its_pictures_and_gives_the_authors_format(options, tmp_path):
    asking, server = options()
    result = viverbench.evaluate(asking, tmp_path / "run").as_json()
    assert (result["benchmark"], result["overall"]["value"], len(result["tasks"])) == ("ViVerBench", 1, 16)
    sent = {text_of(r): json.dumps(r).count("data:image") for r in server.requests}
    assert sent == {row["question"]: len(row["img"]) for row in rows()}
    for written, row in zip(read_json(tmp_path / "run/predictions.json"), rows(), strict=True):
        del row["img"]
        assert written.items() >= row.items()
        assert verdict_in(written["output"]) == row["answer"]
    assert len(list((tmp_path / "run/samples_files").iterdir())) > 0


def test_a_limit_spreads_over_the_tasks_and_a_larger_one_asks_only_the_rest(options, tmp_path):
    asking, server = options(limit=16)
    assert len(viverbench.evaluate(asking, tmp_path / "run").figures["tasks"]) == 16
    viverbench.evaluate(replace(asking, limit=None), tmp_path / "run")
    assert len(server.requests) == 32


def test_the_released_m1_is_asked_to_think_and_its_thought_is_not_read_as_its_answer(options, tmp_path):
    def thinking(request):
        return '<thinking>{"answer": true}?</thinking>' + knowing(request)

    asking, server = options(thinking, model="comin/OmniVerifier-M1-8B")
    assert viverbench.evaluate(asking, tmp_path / "run").figures["overall"]["value"] == 1
    assert "<thinking>" in text_of(server.requests[0])
    assert (
        viverbench.score(Options(), tmp_path / "run/predictions.json", None).figures["overall"]["value"] == 1
    )


def test_a_judge_scores_the_reasons_and_its_failure_is_an_error_to_resume_from(
    options, chat_server, tmp_path
):
    def judging(request):
        if "row 9" in text_of(request) and broken:
            return 400, {"error": "refused"}, {}
        return "No" if "Something else" in text_of(request) else "Yes"

    broken, judge = True, chat_server(judging)
    asking, server = options(judge="j", judge_url=judge.url)
    with pytest.raises(SightcheckError, match="1 of 16 samples failed"):
        viverbench.evaluate(asking, tmp_path / "run")
    assert not (tmp_path / "run/scores.jsonl").exists()
    broken = False
    figures = viverbench.evaluate(asking, tmp_path / "run").figures
    assert (figures["overall"]["value"], figures["judged"]["overall"]["value"]) == (1, 20 / 32)
    assert (len(server.requests), len(judge.requests)) == (32, 17)
    assert "Provide your evaluation" not in text_of(judge.requests[0])


def test_the_log_of_a_failed_run_gives_no_score(options, tmp_path):
    asking, _ = options(lambda request: (400, {}, {}) if "row 3 " in text_of(request) else knowing(request))
    with pytest.raises(SightcheckError):
        viverbench.evaluate(asking, tmp_path / "run")
    with pytest.raises(SightcheckError, match="not a wrong answer"):
        viverbench.score(Options(), tmp_path / "run", None)


def test_bare_predictions_take_their_answers_from_the_data(options, tmp_path):
    data, file = Options(data=options()[0].data), tmp_path / "model.json"
    bare = [{key: row[key] for key in ("prompt_id", "question")} for row in rows()[::-1][:3]]
    write_json(file, [row | {"output": '{"answer": false}'} for row in bare])
    result = viverbench.score(data, file, None)
    assert [each.scores["accuracy"] for each in result.scores] == [1, 0, 1]
    assert "Only 3 of the data's 32 cases are predicted. The rest are not scored." in result.notes
    write_json(file, [{"prompt_id": 1, "output": ""}])
    with pytest.raises(InputError, match="several rows"):
        viverbench.score(data, file, None)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"img": [b"text"]}, "row 2: not a picture"),
        ({"img": []}, "row 2: img"),
        ({"answer": None}, "row 2: no"),
    ],
)
def test_a_bad_row_is_named_before_any_request(options, tmp_path, change, message):
    pq.write_table(pa.Table.from_pylist([rows()[0], rows()[1] | change]), tmp_path / "bad.parquet")
    asking, server = options(data=str(tmp_path / "bad.parquet"))
    with pytest.raises(InputError, match=message):
        viverbench.evaluate(asking, tmp_path / "run")
    assert server.requests == []


def test_an_explanation_is_read_after_the_thought_even_from_broken_json():
    assert explanation_in(r'"explanation": "no"</think>{"explanation": "A \"b\".",}') == 'A "b".'
    assert explanation_in(r'{"explanation": "\alpha is missing"}') == r"\alpha is missing"


def test_predictions_that_name_their_output_otherwise_are_not_scored_as_zero(tmp_path):
    write_json(file := tmp_path / "model.json", [{"task": TASKS[0], "answer": True, "response": "Yes"}])
    with pytest.raises(InputError, match="no row has `output`"):
        viverbench.score(Options(), file, None)


def test_a_judge_that_says_neither_yes_nor_no_is_quoted(options, chat_server, tmp_path):
    asking, _ = options(judge="j", judge_url=chat_server(lambda request: "Agreed").url, limit=8)
    with pytest.raises(SightcheckError, match="yes or no: 'Agreed'"):
        viverbench.evaluate(asking, tmp_path / "run")
