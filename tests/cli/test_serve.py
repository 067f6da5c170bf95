import base64
import json
import os
import socket
import subprocess
import sys
from http.client import HTTPResponse
from threading import Event
from urllib.parse import urlsplit

import httpx
import pytest

from sightcheck.refine.trace import read_trace
from sightcheck.release.registry import register
from sightcheck.server.jobs.queue import STOPPED
from sightcheck.server.jobs.store import JobStore


def test_another_address_than_loopback_needs_a_token(sightcheck, monkeypatch):
    monkeypatch.setenv("SIGHTCHECK_TOKEN", " ")

    ended = sightcheck("serve", "--host", "0.0.0.0", "--port", 0)

    assert ended.status == 2
    assert "SIGHTCHECK_TOKEN" in ended.err


@pytest.mark.parametrize(
    ("options", "said"),
    [(("--check-stops",), "loads no verifier"), (("--navdp-url", "unused"), "--max-episodes 1")],
)
def test_navigations_options_that_cannot_work_together_are_refused(sightcheck, options, said):
    ended = sightcheck("serve", "--navigation-only", "--port", 0, *options)

    assert (ended.status, said in ended.err) == (2, True)


def test_a_port_in_use_gets_a_message(sightcheck):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ended = sightcheck("serve", "--port", port := taken.getsockname()[1])

    assert ended.status == 2
    assert f"Port {port} is in use" in ended.err


def test_it_serves_a_pinned_version_and_on_sigterm_answers_what_it_has_and_ends_its_jobs(
    registry, tiny_verifiers, squares, until, images_server, tmp_path
):
    picture = base64.b64encode(squares.val[0].images[0].read_bytes()).decode()
    body = json.dumps({"image": picture, "claim": "The square is red."}).encode()
    command = [sys.executable, "-c", "from sightcheck.cli.main import main; main()", "serve", "--json"]
    command += ["--model", register(tiny_verifiers.better).uri, "--port", "0"]
    environment = os.environ | {"SIGHTCHECK_TOKEN": "a-secret\n", "SIGHTCHECK_JOBS": str(tmp_path / "jobs")}
    jobs, released = JobStore(tmp_path / "jobs"), Event()
    images = images_server(paint=lambda request: released.wait(120) and "red")
    environment |= {"SIGHTCHECK_REFINE_GENERATOR": "any", "SIGHTCHECK_REFINE_GENERATOR_URL": images.url}
    command += ["--size", "64x64"]
    head = (
        "POST /v1/verify HTTP/1.1\r\nHost: verifier\r\nAuthorization: Bearer a-secret\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\nExpect: 100-continue\r\n\r\n"
    )

    def closed():
        with socket.socket() as probe:
            return probe.connect_ex(address) != 0

    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
        try:
            url = json.loads(process.stdout.readline())["url"]
            assert (
                httpx.get(f"{url}/readyz", trust_env=False, timeout=120).json()["registry_reachable"] is None
            )
            order = {"json": {"prompt": "A horse."}, "headers": {"Authorization": "Bearer a-secret"}}
            running, waiting = (
                httpx.post(f"{url}/v1/refine", **order, trust_env=False, timeout=120).json()["id"]
                for _ in range(2)
            )
            until(lambda: images.requests)
            with socket.create_connection(address := ("127.0.0.1", urlsplit(url).port), 120) as connection:
                connection.sendall(head.encode())
                assert connection.recv(100).startswith(b"HTTP/1.1 100")
                process.terminate()
                until(closed)
                connection.sendall(body)
                (response := HTTPResponse(connection)).begin()
                answer = json.load(response)
            assert (answer["ok"], answer["model_version"]) == (True, "1")
            until(lambda: jobs.read(waiting).ended)
            released.set()
            assert process.wait(120) == 0
            assert [jobs.read(id).detail for id in (running, waiting)] == [STOPPED] * 2
            assert len(read_trace(jobs.work_folder(running)).rounds) == 1
        finally:
            process.kill()
