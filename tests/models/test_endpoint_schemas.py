"""What an agent asks of an endpoint: replies in a schema, a graded yes or no, and many pictures."""

import base64
import io
import json
import math

import pytest
from PIL import Image

from sightcheck.core.errors import SightcheckError
from sightcheck.models import pacing
from sightcheck.models.caller import EndpointError
from sightcheck.models.conversation import Message
from sightcheck.models.opening import open_chat_model
from sightcheck.models.vllm_client import CHAT, VllmClient

HELLO = [Message("user", ["Hello"])]


@pytest.fixture(autouse=True)
def short_back_off(monkeypatch):
    monkeypatch.setattr(pacing, "FIRST_WAIT", 0.0001)


def form(*names):
    return {"type": "object", "properties": {"photo": {"type": "string", "enum": [*names], "maxLength": 9}}}


def refusal(message):
    return 400, {"error": {"message": message}}, {}


def test_each_conversation_has_its_schema_and_a_server_that_ignores_it_is_found_out(chat_server):
    server = chat_server(lambda request: '<think>Hm</think> {"photo": "a.jpg"}')
    model = open_chat_model("small", server.url, at_once=1)
    fits, invented, free = model.complete([HELLO] * 3, 9, [form("a.jpg"), form("b.jpg"), None])
    assert not fits.fault and not free.fault and invented.fault.startswith("$.photo: 'a.jpg' is not one of")
    assert ["response_format" in request for request in server.requests] == [True, True, False]
    server.reply = lambda request: '{"photo": "a.j'
    assert model.complete([HELLO], 9, form("a.jpg"))[0].fault == "It is not JSON."


def test_a_refused_bound_or_schema_does_not_free_later_replies(chat_server, capsys):
    def reply(request):
        if "maxLength" in json.dumps(request):
            return refusal("Invalid schema for response_format 'reply': 'maxLength' is not permitted.")
        if "pipe" in json.dumps(request):
            return refusal('Invalid schema for response_format: " is not allowed in string literals')
        return '{"photo": "b.jpg"}'

    server = chat_server(reply)
    model = open_chat_model("small", server.url)
    for _ in ("before any schema was taken", "and after"):
        assert model.complete([HELLO], 9, form('6" pipe'))[0].fault
        model.complete([HELLO], 9, form("a.jpg"))
    assert capsys.readouterr().err.count("refuses a schema") == 1
    model.complete([HELLO], 9, form("b.jpg"))
    sent = server.requests[-1]["response_format"]["json_schema"]["schema"]
    assert sent["properties"] == {"photo": {"type": "string", "enum": ["b.jpg"]}}


def test_yes_is_weighed_against_no_among_the_likeliest_tokens(chat_server):
    chances = {" Yes": 0.2, "yes": 0.1, "No": 0.1, "The": 0.6}
    options = [{"token": token, "logprob": math.log(chance)} for token, chance in chances.items()]
    choice = {"message": {"content": "The"}, "logprobs": {"content": [{"top_logprobs": options}]}}
    usage = {"prompt_tokens": 70, "prompt_tokens_details": {"image_tokens": 64}}
    server = chat_server(lambda request: (200, {"choices": [choice], "usage": usage}, {}))
    [(chance, cost)] = open_chat_model("small", server.url).chance_of_yes([HELLO])
    assert chance == pytest.approx(0.75) and cost.image_tokens == 64
    assert [request["max_tokens"] for request in server.requests] == [1]


@pytest.mark.parametrize(("said", "chance"), [("Yes.", 1), ("<think>Yes?</think>No", 0), ("Perhaps", 0.5)])
@pytest.mark.parametrize("refuses", [400, 403, None])
def test_without_log_probabilities_the_word_decides(chat_server, refuses, said, chance):
    def reply(request):
        if refuses and "logprobs" in request:
            return refuses, {"error": {"message": "You are not allowed to request logprobs"}}, {}
        cut = {"choices": [{"message": {"content": said[:3]}, "finish_reason": "length"}]}
        return (200, cut, {}) if request["max_tokens"] == 1 else said

    assert open_chat_model("small", chat_server(reply).url).chance_of_yes([HELLO])[0][0] == chance


def test_pictures_are_sent_at_the_size_given_and_a_cap_on_them_is_explained(chat_server):
    server = chat_server(lambda request: refusal("At most 2 image(s) may be provided in one prompt."))
    picture = Image.new("RGB", (400, 200))
    with pytest.raises(EndpointError, match="The request held 3 pictures"):
        open_chat_model("small", server.url, picture_size=100).complete([[Message("user", [picture] * 3)]], 5)
    sent = server.requests[0]["messages"][0]["content"][0]["image_url"]["url"].partition(",")[2]
    assert Image.open(io.BytesIO(base64.b64decode(sent))).size == (100, 50) and picture.size == (400, 200)


def test_a_request_that_found_vllms_tokenizer_in_use_is_sent_again(chat_server):
    server = chat_server(lambda request: "Yes" if server.requests[1:] else refusal("Already borrowed"))
    assert open_chat_model("small", server.url).complete([HELLO], 5)[0].text == "Yes"


def test_vllms_own_client_asks_again_too_and_names_the_option_for_a_long_prompt(chat_server):
    replies = iter([refusal("Already borrowed"), (200, b"done", {}), refusal("context length is only 64")])
    client = VllmClient(chat_server(lambda request: next(replies)).url, 1, 120)
    assert client.post(CHAT, {}) == b"done"
    with pytest.raises(SightcheckError, match="--max-model-len"):
        client.post(CHAT, {})
