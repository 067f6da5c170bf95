import base64
import json
import os
import socket
import subprocess
import sys
from http.client import HTTPResponse
from urllib.parse import urlsplit

import httpx

from sightcheck.release.registry import register


def test_another_address_than_loopback_needs_a_token(sightcheck, monkeypatch):
    monkeypatch.setenv("SIGHTCHECK_TOKEN", " ")

    ended = sightcheck("serve", "--host", "0.0.0.0", "--port", 0)

    assert ended.status == 2
    assert "SIGHTCHECK_TOKEN" in ended.err


def test_a_port_in_use_gets_a_message(sightcheck):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ended = sightcheck("serve", "--port", port := taken.getsockname()[1])

    assert ended.status == 1
    assert f"Port {port} is in use" in ended.err


def test_it_serves_a_pinned_version_and_answers_what_it_has_on_sigterm(
    registry, tiny_verifiers, squares, until
):
    picture = base64.b64encode(squares.val[0].images[0].read_bytes()).decode()
    body = json.dumps({"image": picture, "claim": "The square is red."}).encode()
    command = [sys.executable, "-c", "from sightcheck.cli.main import main; main()", "serve", "--json"]
    command += ["--model", register(tiny_verifiers.better).uri, "--port", "0"]
    environment = os.environ | {"SIGHTCHECK_TOKEN": "a-secret\n"}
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
            with socket.create_connection(address := ("127.0.0.1", urlsplit(url).port), 120) as connection:
                connection.sendall(head.encode())
                assert connection.recv(100).startswith(b"HTTP/1.1 100")
                process.terminate()
                until(closed)
                connection.sendall(body)
                (response := HTTPResponse(connection)).begin()
                answer = json.load(response)
            assert (answer["ok"], answer["model_version"]) == (True, "1")
            assert process.wait(120) == 0
        finally:
            process.kill()
