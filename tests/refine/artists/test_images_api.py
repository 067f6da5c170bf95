import base64
import gzip
import io

import numpy as np
import pytest
from PIL import Image

from sightcheck.core.errors import InputError, SampleError
from sightcheck.core.regions import Box, in_pixels
from sightcheck.refine.artists import open_artists
from sightcheck.refine.artists.refusal import Refusal

REGION, BLUE = Box(0.6, 0.2, 0.8, 0.5), Image.new("RGB", (301, 203), "blue")


@pytest.fixture(autouse=True)
def no_back_off(monkeypatch):
    monkeypatch.setattr("sightcheck.models.pacing.FIRST_WAIT", 0)


def artist_at(server, name="other"):
    return open_artists(name, server.url, size="64x64" if name == "other" else None)[0]


def inline(content):
    return 200, {"data": [{"b64_json": base64.b64encode(content).decode()}]}, {}


def png(size):
    Image.new("1", size).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "prompt"), [("gpt-image-1", "Add a hat."), ("dall-e-2", "a hat"), ("other", "Add a hat.")]
)
def test_the_region_is_repainted_and_nothing_else(images_server, name, prompt):
    server = images_server()
    edited = artist_at(server, name).edit(BLUE, "Add a hat.", REGION, 0, "a hat")
    rows, columns = np.nonzero(np.asarray(edited)[..., 0] > 127)
    red = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
    assert edited.size == BLUE.size
    slack = 12 if name == "other" else 3  # the mask is rounded out to 8 of the model's pixels
    assert np.abs(np.subtract(red, in_pixels(REGION, BLUE.size))).max() <= slack
    assert len(rows) > 0.98 * (red[2] - red[0]) * (red[3] - red[1])
    assert [request["prompt"] for request in server.requests] == [prompt]


@pytest.mark.parametrize("name", ["gpt-image-1-mini", "dall-e-2", "other"])
def test_each_model_accepts_the_first_request_to_draw_or_to_edit_everything(images_server, name):
    server = images_server()
    artist = artist_at(server, name)
    assert artist.generate("A hat.", 0).getpixel((0, 0)) == (255, 0, 0)
    assert artist.edit(BLUE, "Add a hat.", None, 0).getcolors() == [(301 * 203, (255, 0, 0))]
    assert len(server.requests) == 2


def test_other_servers_get_the_seed_and_the_sampling(images_server):
    server = images_server()
    open_artists("other", server.url, size="48x32", steps=4, guidance=0)[1].edit(BLUE, "Añade «x»", REGION, 7)
    wanted = {"seed": "7", "num_inference_steps": "4", "guidance_scale": "0", "prompt": "Añade «x»"}
    assert wanted.items() <= server.requests[0].items()


def test_fields_that_a_gateway_refuses_are_dropped_for_good(images_server, capsys):
    def paint(request):
        refused = [name for name in ("response_format", "seed") if name in request]
        return (400, {"error": {"message": f"Unknown parameter: '{refused[0]}'."}}, {}) if refused else "red"

    artist = artist_at(server := images_server(paint))
    artist.generate("A hat.", 0)
    artist.edit(BLUE, "Add a hat.", REGION, 0)
    assert len(server.requests) == 4
    assert "cannot be repeated" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("status", "code"),
    [(400, "moderation_blocked"), (400, "content_policy_violation"), (502, "contentFilter")],
)
def test_a_refusal_is_not_asked_again(images_server, status, code):
    server = images_server(lambda _: (status, {"error": {"code": code, "message": "Not allowed."}}, {}))
    with pytest.raises(Refusal, match="Not allowed") as caught:
        artist_at(server).edit(BLUE, "Add a hat.", REGION, 0)
    assert len(server.requests) == 1 and not caught.value.stops_run


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (lambda: inline(png((64, 32))), "64x32, not the 64x64"),
        (lambda: inline(png((5000, 5000))[:200]), "5000x5000, not the 64x64"),  # from the header alone
        (lambda: inline(png((64, 64))[:45]), "not a whole picture"),
        (lambda: (200, {"data": [{"b64_json": 7}]}, {}), "not a whole picture"),
        (lambda: (200, {"data": []}, {}), "no picture"),
        (lambda: (200, b"<html>", {}), "no picture"),
        (lambda: (200, gzip.compress(bytes(20_000_000), 1), {"Content-Encoding": "gzip"}), "reply has over"),
    ],
)
def test_a_wrong_reply_is_an_error_and_is_not_paid_for_twice(images_server, reply, said):
    server = images_server(lambda _: reply())
    with pytest.raises(SampleError, match=said):
        artist_at(server).edit(BLUE, "Add a hat.", REGION, 0)
    assert len(server.requests) == 1


def test_an_empty_account_stops_the_run_at_once(images_server):
    server = images_server(lambda _: (429, {"error": {"code": "insufficient_quota"}}, {}))
    with pytest.raises(SampleError, match="insufficient_quota") as caught:
        artist_at(server).generate("A hat.", 0)
    assert caught.value.stops_run and len(server.requests) == 1


def test_links_and_redirects_are_not_followed(images_server, monkeypatch):
    elsewhere, connections = images_server(), []
    monkeypatch.setattr(elsewhere, "verify_request", lambda *_: connections.append(1))
    link = 200, {"data": [{"url": f"{elsewhere.url}/picture.png"}]}, {}
    for reply in (link, (307, b"", {"Location": f"{elsewhere.url}/images/generations"})):
        with pytest.raises(SampleError) as caught:
            artist_at(images_server(lambda _, reply=reply: reply)).generate("A hat.", 0)
        assert caught.value.stops_run
    assert not connections


def test_a_busy_or_broken_server_is_asked_again_when_it_says(images_server):
    replies = [
        (429, {"error": {"message": "Slow down."}}, {"Retry-After": "0.2"}),
        (200, {"error": {"message": "Upstream failed."}}, {}),
        (200, b'{"data": [', {"Content-Length": 500}),
        "red",
    ]
    server = images_server(lambda _: replies.pop(0))
    assert artist_at(server).edit(BLUE, "Add a hat.", REGION, 0).getpixel((210, 70)) == (255, 0, 0)
    assert server.arrivals[1].at - server.arrivals[0].at >= 0.2


def test_each_server_gets_its_own_key_and_no_message_shows_it(images_server, monkeypatch):
    monkeypatch.setenv("SIGHTCHECK_MODEL_API_KEY", "drawing-secret")
    monkeypatch.setenv("SIGHTCHECK_EDITOR_API_KEY", "editing-secret")
    drawing, editing = (
        images_server(),
        images_server(lambda _: (401, {"error": "Bad key editing-secret"}, {})),
    )
    generator, editor = open_artists("other", drawing.url, "other", editing.url, size="64x64")
    with pytest.raises(SampleError, match="SIGHTCHECK_EDITOR_API_KEY") as caught:
        editor.edit(generator.generate("A hat.", 0), "Add a hat.", REGION, 0)
    assert caught.value.stops_run and "secret" not in f"{caught.value} {editor.identity}"
    keys = [server.arrivals[0].headers["Authorization"] for server in (drawing, editing)]
    assert keys == ["Bearer drawing-secret", "Bearer editing-secret"]
    open_artists("other", drawing.url, "second", drawing.url, size="64x64")[1].edit(BLUE, "Add.", REGION, 0)
    assert drawing.arrivals[1].headers["Authorization"] == "Bearer drawing-secret"


def test_a_model_that_cannot_edit_is_not_asked_to(images_server):
    with pytest.raises(SampleError, match="--editor") as caught:
        artist_at(server := images_server(), "openai/dall-e-3").edit(BLUE, "Add a hat.", REGION, 0)
    assert caught.value.stops_run and not server.requests


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"model": "gpt-image-1", "size": "512x512"}, "only at 1024x1024, 1536x1024"),
        ({"model": "dall-e-2", "steps": 4}, "neither steps"),
        ({"model": "other", "size": "big"}, "1024x768"),
        ({"model": "other", "size": "9000x64"}, "4096"),
        ({"model": "other", "steps": 0}, "from 1"),
        ({"model": "other", "guidance": float("nan")}, "0 or more"),
        ({"model": "other", "editor_url": "x"}, "needs --editor"),
        ({"model": "http://name:password@127.0.0.1/v1"}, "is an address"),
        ({}, "needs the name"),
    ],
)
def test_bad_options_are_refused_before_any_request(images_server, options, said):
    with pytest.raises(InputError, match=said):
        open_artists(base_url=images_server().url, **options)


def test_no_name_leaves_both_roles_to_the_painter():
    assert open_artists() == (None, None)
