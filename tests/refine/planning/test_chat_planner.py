import json

import pytest
from PIL import Image

from sightcheck.core.errors import InputError, SampleError
from sightcheck.core.regions import Box
from sightcheck.refine.planning.opening import open_planner
from sightcheck.refine.roles import Edit
from sightcheck.verifier.verdict import Verdict

PICTURE, CLAIM = Image.new("RGB", (64, 64), "white"), "There is a red cup in the picture."
VERDICTS = {CLAIM: Verdict(False, 1, (Box(0.1, 0.2, 0.3, 0.4),)), "There is a jug.": Verdict(True, 1)}
STEP = {"action": "modify", "instruction": "Paint it red.", "bbox_2d": [0, 0, 500, 250], "outcome": "a cup"}
EDIT = Edit(CLAIM, "modify", "Paint it red.", Box(0, 0, 0.5, 0.25), "a cup")


def test_the_model_sees_the_picture_the_boxes_and_the_failures_and_gives_the_edit(chat_server, monkeypatch):
    monkeypatch.setenv("SIGHTCHECK_PLANNER_API_KEY", "own-key")
    server = chat_server(lambda _: f"<think>{{}}</think>```json\n{json.dumps(STEP)}\n```")
    planner = open_planner("any", server.url)
    assert planner.plan(PICTURE, CLAIM, VERDICTS, [Edit(CLAIM, "add", "Add a cup.", None)]) == EDIT
    [request] = server.requests
    picture, text = request["messages"][0]["content"]
    assert picture["type"] == "image_url"
    assert all(fact in text["text"] for fact in (CLAIM, "[100, 200, 300, 400]", "Add a cup.", "a jug"))
    schema = request["response_format"]["json_schema"]["schema"]
    assert schema["required"] == list(STEP) and schema["additionalProperties"] is False
    assert server.arrivals[0].headers["Authorization"] == "Bearer own-key"
    assert "own-key" not in str(planner.identity)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("I would paint it red.", "no JSON"),
        (json.dumps(STEP | {"action": "rotate"}), '"action"'),
        (json.dumps(STEP | {"bbox_2d": [0, 0, 1200, 10]}), '"bbox_2d"'),
        (json.dumps(STEP | {"bbox_2d": [0.1, 0.1, 0.5, 0.5]}), '"bbox_2d"'),
        (json.dumps(STEP | {"bbox_2d": [500, 0, 100, 100]}), "no room"),
        (json.dumps(STEP | {"instruction": " "}), "empty"),
        (json.dumps(STEP), "repeats"),
    ],
)
def test_an_unusable_reply_leaves_the_edit_to_the_rules_and_says_why(chat_server, reply, cause):
    planner = open_planner("any", chat_server(lambda _: reply).url)
    edit = planner.plan(PICTURE, CLAIM, VERDICTS, [EDIT, EDIT])
    assert edit.instruction == open_planner().plan(PICTURE, CLAIM, VERDICTS, [EDIT, EDIT]).instruction
    assert cause in edit.note


def test_the_models_claims_are_plain_lines_and_the_rules_stand_in(chat_server, capsys):
    replies = iter([json.dumps({"claims": ["A {cup}\n\x1b is red.", "A jug.", "A jug."]}), '{"claims": []}'])
    server = chat_server(lambda _: next(replies))
    planner = open_planner("any", server.url)
    assert planner.split('a "cup"\n{0}') == ["A {cup} is red.", "A jug."]
    assert server.requests[0]["messages"][0]["content"].endswith(r'"a \"cup\"\n{0}"')
    assert planner.split("a red cup") == [CLAIM]
    assert "The rules split the prompt" in capsys.readouterr().err


def test_an_endpoint_that_refuses_schemas_is_asked_without_one(chat_server):
    refusal = 400, {"error": {"message": "response_format is not supported"}}, {}
    server = chat_server(lambda request: refusal if "response_format" in request else json.dumps(STEP))
    planner = open_planner("any", server.url)
    assert [planner.plan(PICTURE, CLAIM, VERDICTS, []) for _ in range(2)] == [EDIT, EDIT]
    assert len(server.requests) == 3


def test_an_endpoints_failure_is_an_error_and_an_address_needs_a_name(chat_server):
    server = chat_server(lambda _: (401, {}, {}))
    with pytest.raises(SampleError, match="SIGHTCHECK_PLANNER_API_KEY"):
        open_planner("any", server.url).plan(PICTURE, CLAIM, VERDICTS, [])
    with pytest.raises(InputError, match="needs --planner"):
        open_planner(None, server.url)
