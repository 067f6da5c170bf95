import socket
import threading
from contextlib import contextmanager
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from prometheus_client.parser import text_string_to_metric_families


@pytest.fixture(scope="session")
def red(squares):
    """A picture of a red square that the tiny verifiers have not seen."""
    return squares.val[0].images[0]


@pytest.fixture(scope="session")
def ask(red):
    """Posts a form. A picture is a path or a file's bytes."""

    def post(server, claims="The square is blue.", pictures=(red,), **options):
        files = [("image", ("a", one if isinstance(one, bytes) else one.read_bytes())) for one in pictures]
        return server.http.post("/v1/verify", data={"claim": claims}, files=files, **options)

    return post


@pytest.fixture(scope="session")
def metric():
    """The sum of the series with that name and those labels."""

    def read(server, name, **labels):
        families = text_string_to_metric_families(server.http.get("/metrics").text)
        named = [one for family in families for one in family.samples if one.name == f"sightcheck_{name}"]
        return sum(one.value for one in named if labels.items() <= one.labels.items())

    return read


@pytest.fixture
def holding(monkeypatch):
    """Keeps the model in its first batch until the block ends, and notes each batch's claims."""

    @contextmanager
    def hold(server):
        verifier, released, batches = server.service.model.served.verifier, threading.Event(), []
        judge = verifier.judge

        def held(questions):
            batches.append([question.claim for question in questions])
            released.wait()
            return judge(questions)

        monkeypatch.setattr(verifier, "judge", held)
        try:
            yield SimpleNamespace(batches=batches, waiting=lambda: len(server.service.model._jobs))
        finally:
            released.set()

    return hold


@pytest.fixture(scope="session")
def begin():
    """A connection on which a JSON request's headers have been sent, and perhaps some of its body."""

    def send(server, length, body=b""):
        connection = socket.create_connection(("127.0.0.1", urlsplit(server.url).port), timeout=120)
        head = f"POST /v1/verify HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n{length}"
        connection.sendall(f"{head}\r\n\r\n".encode() + body)
        return connection

    return send
