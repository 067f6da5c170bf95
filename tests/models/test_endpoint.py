import base64
import io
import socket
import subprocess
import sys
import threading

import pytest
import urllib3
from PIL import Image

from sightcheck.core.errors import InputError
from sightcheck.models import pacing
from sightcheck.models.caller import TRIES, EndpointError
from sightcheck.models.conversation import Completion, Message
from sightcheck.models.endpoint import REPLY_BYTES
from sightcheck.models.opening import open_chat_model

HELLO = [Message("user", ["Hello"])]


@pytest.fixture(autouse=True)
def short_back_off(monkeypatch):
    monkeypatch.setattr(pacing, "FIRST_WAIT", 0.0001)


def in_turn(*replies):
    left = iter(replies)
    return lambda request: next(left)


def choice(content, finish_reason, **more):
    return 200, {"choices": [{"message": {"content": content, **more}, "finish_reason": finish_reason}]}, {}


def ask(server, **options):
    return open_chat_model("small", server.url, **options).complete([HELLO], 5)[0]


def test_pictures_travel_upright_as_jpeg_between_their_texts(chat_server, tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    Image.new("RGB", (40, 20), "red").save(tmp_path / "turned.jpg", exif=exif)
    server = chat_server(lambda request: "Red")
    parts = ["One:", tmp_path / "turned.jpg", "Two:", Image.new("RGBA", (8, 8))]
    model = open_chat_model("small", server.url + "/chat/completions/")
    assert model.complete([[Message("system", ["Be brief."]), Message("user", parts)]], 5) == [
        Completion("Red", False, 7, 3)
    ]
    assert server.arrivals[0].path == "/v1/chat/completions"
    system, user = server.requests[0].pop("messages")
    assert server.requests == [{"model": "small", "max_tokens": 5, "temperature": 0}]
    assert system == {"role": "system", "content": "Be brief."}
    assert [part.get("text") for part in user["content"]] == ["One:", None, "Two:", None]
    sent = base64.b64decode(user["content"][1]["image_url"]["url"].removeprefix("data:image/jpeg;base64,"))
    assert Image.open(io.BytesIO(sent), formats=["JPEG"]).size == (20, 40)


def test_requests_run_together_and_come_back_in_order(chat_server):
    together = threading.Barrier(4, timeout=60)

    def reply(request):
        together.wait()
        return request["messages"][0]["content"]

    model = open_chat_model("small", chat_server(reply).url, at_once=4)
    texts = list("abcdefgh")
    assert [each.text for each in model.complete([[Message("user", [text])] for text in texts], 5)] == texts
    assert model.complete([], 5) == []


@pytest.mark.parametrize(
    "failure",
    [
        None,
        (429, b"", {}),
        (500, b"\xff", {}),
        (503, b"", {"Retry-After": "soon"}),
        (200, {"error": {"message": "overloaded"}}, {}),
        (200, b"<html>", {}),
        (200, b"[]", {}),
        (200, b"[" * 5000, {}),
        (408, b"", {}),
        (409, b"", {}),
        (200, {"choices": []}, {}),
        (200, b'{"choices"', {"Content-Length": 500}),
        choice("The ans", "error"),
        choice(None, "stop"),
        choice("", None),
    ],
)
def test_a_passing_failure_is_retried_and_a_lasting_one_is_an_error(chat_server, failure):
    assert ask(chat_server(in_turn(failure, failure, "Yes"))).text == "Yes"
    server = chat_server(lambda request: failure)
    with pytest.raises(EndpointError, match=f"after {TRIES} tries"):
        ask(server)
    assert len(server.requests) == TRIES


def test_a_server_that_hangs_is_asked_again_and_then_given_up(chat_server):
    over = threading.Event()
    with pytest.raises(EndpointError, match=r"after 3 tries, no answer in 0\.2 s") as caught:
        ask(chat_server(lambda request: over.wait(60) and None), timeout=0.2)
    over.set()
    assert caught.value.stops_run


@pytest.mark.parametrize(
    ("reply", "text", "cut_off"),
    [
        (choice("The ans", "length"), "The ans", True),
        (choice("half \ud83d", "length"), "half ?", True),
        (choice(None, "length"), "", True),
        ((400, b"... because max_tokens or model output limit was reached.", {}), "", True),
        (choice("", "stop"), "", False),
        (choice(None, "stop", refusal="I will not."), "I will not.", False),
        (choice([{"type": "thinking"}, {"type": "text", "text": "Yes"}], "stop"), "Yes", False),
    ],
)
def test_what_the_model_said_is_its_answer_however_short(chat_server, reply, text, cut_off):
    assert ask(chat_server(in_turn(reply))) == Completion(text, cut_off, 0, 0)


@pytest.mark.parametrize(
    ("status", "stops"), [(400, False), (413, False), (401, True), (404, True), (307, True)]
)
def test_a_refusal_fails_at_once_with_its_cause_and_without_the_key(chat_server, monkeypatch, status, stops):
    monkeypatch.setenv("SIGHTCHECK_MODEL_API_KEY", "sk-12/34\n")
    elsewhere = chat_server(lambda request: "Yes")
    server = chat_server(in_turn((status, b"no good: sk-12/34 sk-12\\/34", {"Location": elsewhere.url})))
    with pytest.raises(EndpointError, match=rf"status {status}\..*no good: \*\*\* \*\*\*$") as caught:
        ask(server)
    assert (caught.value.stops_run, len(server.requests), elsewhere.requests) == (stops, 1, [])


@pytest.mark.parametrize(
    ("failure", "stops"),
    [
        ((429, {"error": {"type": "insufficient_quota"}}, {}), True),
        ((402, b"Insufficient credits", {}), True),
        ((429, {"error": {"message": "Request too large for gpt-4o on tokens per min"}}, {}), False),
        ((500, b"", {"x-should-retry": "false"}), False),
        (choice("The ans", "content_filter"), False),
        (choice(None, "content_filter"), False),
        ((200, b" " * (REPLY_BYTES + 1), {}), False),
    ],
)
def test_what_no_further_try_can_mend_is_tried_once(chat_server, failure, stops):
    server = chat_server(lambda request: failure)
    with pytest.raises(EndpointError) as caught:
        ask(server)
    assert (caught.value.stops_run, len(server.requests)) == (stops, 1)


@pytest.mark.parametrize(
    "said",
    [
        "You passed 9 input tokens and requested 5 output tokens. However, the model's context length is 12",
        "max_tokens=5cannot be greater than max_model_len=max_total_tokens=4.",
        "max_tokens is too large: 5. This model supports at most 4 completion tokens",
    ],
)
def test_a_limit_that_the_model_has_no_room_for_gives_way_to_its_own(chat_server, said):
    refusal = 400, {"error": {"message": said}}, {}
    server = chat_server(in_turn(refusal, "Yes", refusal, refusal))
    model = open_chat_model("small", server.url)
    assert model.complete([HELLO], 5)[0].text == "Yes"
    with pytest.raises(EndpointError, match="status 400"):
        model.complete([HELLO], 5)
    assert [request.get("max_tokens") for request in server.requests] == [5, None, 5, None]


def test_a_server_that_is_not_there_stops_the_run():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        model = open_chat_model("small", f"http://127.0.0.1:{unheard.getsockname()[1]}/v1")
        with pytest.raises(EndpointError, match=r"after 3 tries, no connection.*refused") as caught:
            model.complete([HELLO], 5)
    assert caught.value.stops_run


def test_each_role_sends_its_own_key_and_no_other(chat_server, monkeypatch):
    for variable in ("SIGHTCHECK_MODEL_API_KEY", "SIGHTCHECK_JUDGE_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.setenv(variable, variable.lower())
    monkeypatch.delenv("SIGHTCHECK_VERIFIER_API_KEY", raising=False)
    server = chat_server(lambda request: "Yes")
    for role in ("model", "verifier", "judge"):
        ask(server, role=role)
    keys = [arrival.headers["Authorization"] for arrival in server.arrivals]
    assert keys == ["Bearer sightcheck_model_api_key", None, "Bearer sightcheck_judge_api_key"]


@pytest.mark.parametrize("address", ["http://me:hunter2@{}", "http://{}?key=hunter2", "me:hunter2@{}"])
def test_an_address_with_a_secret_is_refused_and_not_repeated(chat_server, address):
    with pytest.raises(InputError, match="SIGHTCHECK_JUDGE_API_KEY") as caught:
        open_chat_model("small", address.format(chat_server(None).url.removeprefix("http://")), "judge")
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("headers", "body", "seconds"),
    [
        ({"Retry-After": "12"}, b"", 12),
        ({"Retry-After": "1.5"}, b"", 1.5),
        ({"Retry-After": "1", "retry-after-ms": "120"}, b"", 0.12),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:30 GMT", "Date": "Wed, 21 Oct 2015 07:28:00 GMT"}, b"", 30),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:30 GMT"}, b"", 0),
        ({}, b'[{"error": {"details": [{"retryDelay": "17.5s"}]}}]', 17.5),
    ],
)
def test_the_wait_that_a_server_asks_for_is_read(headers, body, seconds):
    assert pacing.asked_wait(urllib3.HTTPResponse(io.BytesIO(body), headers)) == seconds


def test_one_thread_s_rate_limit_holds_back_the_others(chat_server, monkeypatch):
    closed, close_for = threading.Event(), pacing.Gate.close_for
    monkeypatch.setattr(pacing.Gate, "close_for", lambda *given: (close_for(*given), closed.set()))
    server = chat_server(in_turn((429, b"", {"Retry-After": "0.5"}), "Yes", "Yes"))
    model = open_chat_model("small", server.url)
    limited = threading.Thread(target=model.complete, args=([HELLO], 5))
    limited.start()
    assert closed.wait(60)
    model.complete([HELLO], 5)
    limited.join()
    first, *later = server.arrivals
    assert [arrival.at - first.at >= 0.5 for arrival in later] == [True, True]


def test_a_spent_daily_quota_stops_the_run_instead_of_sleeping(chat_server):
    with pytest.raises(EndpointError, match="wait of 120 minutes") as caught:
        ask(chat_server(in_turn((429, b"", {"Retry-After": "7200"}))))
    assert caught.value.stops_run


def test_fields_that_reasoning_models_refuse_are_changed_once(chat_server, capsys):
    def reply(request):
        if "max_tokens" in request:
            return 400, b"Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", {}
        if "temperature" in request:
            return 400, b"Unsupported value: 'temperature' does not support 0 with this model.", {}
        return str(request["max_completion_tokens"])

    server = chat_server(reply)
    replies = open_chat_model("small", server.url, at_once=1).complete([HELLO] * 3, 5)
    assert ([each.text for each in replies], len(server.requests)) == (["5"] * 3, 5)
    assert capsys.readouterr().err.count("not greedy") == 1


def test_an_endpoint_needs_no_torch():
    code = "import sys, sightcheck.models.opening, sightcheck.core.runner; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_request_keeps_its_tries_while_others_get_through_a_rate_limit(chat_server):
    def reply(request):
        if request["messages"][0]["content"] == "Hello" and len(server.requests) < 4 * TRIES:
            model.complete([[Message("user", ["Me first"])]], 5)
            return 429, b"", {}
        return "Yes"

    server = chat_server(reply)
    model = open_chat_model("small", server.url)
    assert model.complete([HELLO], 5)[0].text == "Yes"


def test_a_long_wait_is_announced_with_its_cause(chat_server, monkeypatch, capsys):
    monkeypatch.setattr(pacing.Gate, "wait", lambda gate: None)
    limit = 429, b"Slow down.", {"Retry-After": "600"}
    ask(chat_server(in_turn(limit, limit, "Yes")))
    (notice,) = capsys.readouterr().err.splitlines()
    assert notice.startswith("Trying again in 600 s") and notice.endswith("Slow down.")
