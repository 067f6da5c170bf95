import json

import numpy as np
import pytest

from sightcheck.core.errors import InputError, SampleError
from sightcheck.models.schema_check import fault_of
from sightcheck.navigation.planners.chat import open_planner
from sightcheck.navigation.planners.choices import proposal_schema
from sightcheck.navigation.planners.instructions import subgoals_of
from sightcheck.navigation.planners.protocol import (
    TOOLS,
    Context,
    Proposal,
    Situation,
    Subgoal,
    Target,
    UnreadableProposal,
)
from sightcheck.navigation.senses import Task

START = Situation(
    kind="object", task="bed", steps_left=99, view="v1", subgoals_left=0, walked=0, unseen_degrees=0,
    subgoals=[Subgoal(text="Find a bed.", landmark="bed", status="active")],
)  # fmt: skip
LATER = START.model_copy(
    update={
        "unseen_degrees": 90,
        "subgoals_left": 1,
        "objects": [Target(id="o1", kind="object", label="bed", view="v1")],
        "frontiers": [Target(id="f1", kind="frontier", view="v0")],
        "places": [Target(id="p1", kind="place")],
    }
)
VIEW = np.zeros((48, 64, 3), np.uint8)
ROUTE = Task("instruction", "Turn left, then stop at the bed.")


def reply(completes=None, **action):
    return json.dumps({"reason": "Why not.", "completes": completes, "abandons": None, "action": action})


@pytest.fixture(scope="module")
def served(chat_server):
    server = chat_server(None)
    planner = open_planner("large", server.url)

    def answering(text):
        server.reply = lambda _: text
        server.requests.clear()
        return planner, server.requests

    return answering


def test_the_schema_offers_only_the_tools_and_ids_that_exist():
    def tools(situation):
        calls = proposal_schema(situation, True)["properties"]["action"]["anyOf"]
        return {call["properties"]["tool"]["enum"][0] for call in calls}

    assert tools(LATER) == set(TOOLS)
    assert set(TOOLS) - tools(START) == {"navigate_to", "request_stop", "observe_panorama"}
    schema = proposal_schema(LATER, True)
    assert not fault_of(reply(0, tool="request_stop", target="o1", evidence="v1"), schema)
    assert fault_of(reply(1, tool="request_stop", target="o1", evidence="v1"), schema)
    assert fault_of(reply(tool="request_stop", target="f1", evidence="v1"), schema)
    assert fault_of(reply(tool="navigate_to", target="o1", evidence="v7"), schema)
    assert fault_of(reply(tool="backtrack", target="f1"), schema)


def test_a_turn_sends_shared_text_then_the_view_then_the_situation(served):
    planner, requests = served(
        f"<think>{{}}</think>```json\n{reply(0, tool='query_depth', pixel=[250, 1000])}```"
    )
    proposals = [planner.propose(Context(situation, VIEW)) for situation in (START, LATER)]
    assert proposals[0] == Proposal(tool="query_depth", pixel=(0.25, 1), completes=0, reason="Why not.")
    first, second = (request["messages"][0]["content"] for request in requests)
    assert first[:-1] == second[:-1] and first[-2]["type"] == "image_url" and '"o1"' in second[-1]["text"]
    assert requests[1]["response_format"]["json_schema"]["schema"] == proposal_schema(LATER, True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Go left.", "no JSON"),
        (reply(tool="fly"), '"tool"'),
        (reply(tool="query_depth", pixel=[1]), '"pixel"'),
    ],
)
def test_an_unusable_reply_is_refused_with_its_cause(served, text, cause):
    with pytest.raises(UnreadableProposal, match=cause):
        served(text)[0].propose(Context(START, VIEW))


def test_a_failing_endpoint_is_an_error_and_no_refusal(chat_server):
    server = chat_server(lambda _: (401, {"error": {"message": "No key."}}, {}))
    with pytest.raises((SampleError, InputError), match="401"):
        open_planner("large", server.url).propose(Context(START, VIEW))


def test_the_model_splits_an_instruction_and_the_rules_stand_in(served):
    steps = [{"text": "Turn left", "landmark": " ", "bearing": 90}, {"text": "stop", "landmark": "Bed"}]
    split = served(json.dumps({"subgoals": steps}))[0].decompose(ROUTE)
    assert [(one.landmark, one.bearing) for one in split] == [(None, 90), ("bed", None)]
    assert served('{"subgoals": []}')[0].decompose(ROUTE) == subgoals_of(ROUTE)


def test_no_name_means_the_rules_and_an_address_needs_a_name():
    assert open_planner() is None
    with pytest.raises(InputError, match="needs --planner"):
        open_planner(None, "http://127.0.0.1:1/v1")
