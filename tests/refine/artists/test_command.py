"""`sightcheck refine` with each kind of real model. It is here so that one process imports diffusers."""

import base64
import io
import json
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from sightcheck.cli.main import main

PROMPT = "The square is red."


@pytest.fixture
def refine(chat_server, monkeypatch, capsys, tmp_path):
    """Its verifier is an endpoint that sees the square, and boxes it as not red until `right(its pixels)`."""
    monkeypatch.chdir(tmp_path)

    def run(right, *options):
        def verdict(request):
            [url] = [p["image_url"]["url"] for p in request["messages"][-1]["content"] if "image_url" in p]
            picture = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))
            spot = np.asarray(picture.resize((100, 100)), int)[25:45, 65:75]
            ok = PROMPT not in json.dumps(request) or bool(right(spot))
            return json.dumps({"answer": ok} | ({} if ok else {"bbox_2d": [600, 200, 800, 500]}))

        verifier = ["--verifier", "spotter", "--verifier-url", chat_server(verdict).url]
        arguments = ["sightcheck", "refine", PROMPT, "--out", "out", "--json", *verifier, *options]
        monkeypatch.setattr(sys, "argv", list(map(str, arguments)))
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, json.loads(capsys.readouterr().out)

    return run


def changed_only_inside(before, summary):
    changed = (np.asarray(Image.open(before)) != np.asarray(Image.open(summary["picture"]))).any(axis=2)
    [(x0, y0, x1, y1)] = summary["regions"]
    return 0 < changed[y0:y1, x0:x1].sum() == changed.sum() < changed.size / 4


def is_red(pixels):
    return pixels[..., 0].min() > 200


def test_the_images_api_draws_and_then_repairs_the_region(refine, images_server):
    server = images_server(lambda request: "red" if "image" in request else "blue")
    status, summary = refine(is_red, "--model", "gpt-image-1", "--base-url", server.url)
    assert (status, summary["passed"], summary["edits"]) == (0, True, 1)
    assert changed_only_inside("out/rounds/000.png", summary)


def test_diffusers_repaints_the_region_of_a_photo(refine, tiny_pipeline):
    Image.new("RGB", (203, 151), "blue").save("photo.png")
    options = "--image", "photo.png", "--model", tiny_pipeline("inpainter"), "--steps", 2
    status, summary = refine(lambda pixels: pixels[..., :2].mean() > 30, *options)
    assert (status, summary["passed"], summary["edits"]) == (0, True, 1)
    assert changed_only_inside("photo.png", summary)


@pytest.mark.parametrize(
    ("failure", "said"),
    [
        ((400, {"error": {"code": "moderation_blocked"}}, {}), "content policy"),
        ((401, {"error": "Expired."}, {}), "Expired"),
        (Image.new("RGB", (32, 32), "red"), "32x32"),
    ],
)
def test_an_editor_that_refuses_fails_or_resizes_loses_no_round(refine, images_server, failure, said):
    server = images_server(lambda request: failure if "image" in request else "blue")
    _, summary = refine(is_red, "--model", "other", "--base-url", server.url, "--size", "64x64")
    assert not summary["passed"]
    assert Image.open(summary["picture"]).getcolors() == [(64 * 64, (0, 0, 255))]
    assert said in Path(summary["trace"]).read_text()
