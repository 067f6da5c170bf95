import io
import struct
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import Event, current_thread

import pytest
from PIL import Image

from sightcheck.core.pictures import scaled_down
from sightcheck.server import decoding, rate
from sightcheck.server.page import routes


@pytest.fixture(scope="module")
def server(serving, tiny_verifiers):
    with serving(tiny_verifiers.better, bytes=50_000, pixels=100_000, claims=3, queue=2) as running:
        yield running


def header_only(width, height):
    """A BMP that states its size and holds no such pixels, so decoding it would fail."""
    Image.new("RGB", (1, 1)).save(buffer := io.BytesIO(), "BMP")
    return buffer.getvalue()[:18] + struct.pack("<ii", width, height) + buffer.getvalue()[26:]


@pytest.mark.parametrize(
    ("length", "body"),
    [("Content-Length: 50001", b""), ("Transfer-Encoding: chunked", b"fffff\r\n" + b" " * 50_001)],
    ids=["stated", "chunked"],
)
def test_too_many_bytes_are_refused_before_the_body_ends(server, begin, length, body):
    with begin(server, length, body) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_a_client_that_sends_everything_before_it_reads_still_gets_the_refusal(server):
    request = urllib.request.Request(f"{server.url}/v1/verify", bytes(20_000_000))

    with pytest.raises(urllib.error.HTTPError) as refused:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)

    assert refused.value.code == 413
    assert b"50,000 bytes" in refused.value.read()


@pytest.mark.parametrize("sizes", [[(400, 251)], [(300, 200)] * 2, [(60_000, 60_000)], [(70_000, 1)]])
def test_too_many_pixels_are_refused_from_the_headers(server, ask, sizes):
    answer = ask(server, pictures=[header_only(*size) for size in sizes])

    assert answer.status_code == 413
    assert "pixels" in answer.json()["detail"]


def test_claims_and_pictures_are_limited(server, ask, red):
    claim = "The square is red."
    past = [ask(server, [claim] * 4), ask(server, "a" * 4001), ask(server, claim, [red] * 17)]
    past += [server.http.post("/v1/verify", json=body) for body in ({"images": [""] * 17}, [0] * 4100)]

    form = {"claim": claim, "label": "false", "boxes": f"[{'0,' * 6000}0]"}
    past += [server.http.post("/v1/corrections", data=form, files={"image": red.read_bytes()})]

    assert [answer.status_code for answer in past] == [413] * 6
    wordy = {"claims": ['\\",' * 1300, "," * 4000]}
    assert "no picture" in server.http.post("/v1/verify", json=wordy).text
    assert ask(server, [claim] * 3, [red] * 16).status_code == 200


def test_a_full_queue_refuses_before_any_body_and_leaves_the_probes_alone(server, ask, begin, until, metric):
    with ExitStack() as connections:
        for _ in range(2):
            connections.enter_context(begin(server, "Content-Length: 100"))
        until(lambda: metric(server, "queued_requests") == 2)

        refused = ask(server)
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
        assert connections.enter_context(begin(server, "Content-Length: 100")).recv(12) == b"HTTP/1.1 429"
        assert server.http.get("/readyz").status_code == server.http.get("/healthz").status_code == 200

    until(lambda: metric(server, "queued_requests") == 0)
    assert ask(server).status_code == 200


def test_a_stalled_upload_loses_its_place(serving, tiny_verifiers, begin, until, metric):
    with (
        serving(tiny_verifiers.better, upload_seconds=0.05) as server,
        begin(server, "Content-Length: 100", b"{") as connection,
    ):
        assert connection.recv(12) == b"HTTP/1.1 408"
        until(lambda: metric(server, "queued_requests") == 0)


def test_a_client_past_its_rate_is_refused_for_that_second_and_no_other_is(serving, monkeypatch):
    monkeypatch.setattr(rate, "monotonic", lambda: 7.5)
    with serving(None, token="open sesame", navigation_only=True, rate=3) as server:
        answers = [server.http.get("/metrics") for _ in range(4)]
        assert [answer.status_code for answer in answers] == [401, 401, 401, 429]
        assert answers[-1].headers["Retry-After"] == "1" and "--max-rate" in answers[-1].text
        assert server.http.get("/readyz").status_code == 200
        # As a proxy on this machine names its client.
        assert server.http.get("/metrics", headers={"X-Forwarded-For": "127.0.0.2"}).status_code == 401
        monkeypatch.setattr(rate, "monotonic", lambda: 8.0)
        assert server.http.get("/metrics").status_code == 401


def test_few_pictures_are_decoded_at_once_however_many_wait(serving, tiny_verifiers, red, until, monkeypatch):
    def held(*given):
        threads.add(current_thread())
        released.wait(120)
        return scaled_down(*given)

    threads, released = set(), Event()
    monkeypatch.setattr(routes, "scaled_down", held)
    with serving(tiny_verifiers.better) as server, ThreadPoolExecutor(6) as pool:
        files = {"image": red.read_bytes()}
        answers = [pool.submit(server.http.post, "/preview", files=files) for _ in range(6)]
        until(lambda: "queued_requests 6" in server.http.get("/metrics").text)
        released.set()
        assert [answer.result().status_code for answer in answers] == [200] * 6
    assert len(threads) <= decoding.AT_ONCE
