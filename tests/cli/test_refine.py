import base64
import io
import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from sightcheck.refine.trace import read_trace
from sightcheck.refine.world import Painter, PerfectVerifier, check, draw_prompts
from sightcheck.verifier import guard

PROMPT = "There is no dog."


def dog_spotter(request):
    """A dog is a dark pixel in the middle."""
    [data] = re.findall(r"base64,([^\"]+)", json.dumps(request))
    picture = Image.open(io.BytesIO(base64.b64decode(data))).convert("L")
    if picture.getpixel((picture.width // 2, picture.height // 2)) > 128:
        return '{"answer": true}'
    return '{"answer": false, "bbox": [[400, 400, 600, 600]]}'


@pytest.fixture
def photo(sightcheck):
    pixels = np.random.default_rng(0).integers(0, 100, (100, 200, 3), np.uint8)
    Image.fromarray(pixels).save("photo.png")
    return pixels


def test_the_painters_mistakes_are_repaired(sightcheck, monkeypatch):
    monkeypatch.setattr(guard, "open_guard", lambda *_: PerfectVerifier())
    [prompt] = draw_prompts(1, 0, objects=3)
    seed = next(
        seed for seed in range(99) if not check(Painter().generate(prompt.text, seed), prompt.truth).ok
    )
    ended = sightcheck("refine", prompt.text, "--out", "out", "--seed", seed, "--rounds", 30)
    assert ended.status == 0 and "which can be wrong" in ended.out and "Round 1: " in ended.err
    assert check(Image.open("out/result.png"), prompt.truth).ok and Path("out/index.html").is_file()

    ended = sightcheck("refine", prompt.text, "--out", "plain", "--seed", seed, "--strategy", "none")
    assert ended.status == 0 and ended.out.startswith("Not passed after 0 of 0 rounds")


def test_a_refused_run_exits_with_1_and_the_same_command_finishes_it(
    sightcheck, photo, chat_server, images_server, monkeypatch
):
    monkeypatch.setenv("SIGHTCHECK_MODEL_API_KEY", "sk-very-secret")
    answers = [(400, {"error": {"code": "moderation_blocked", "message": "Refused."}}, {})]
    eyes, hands = chat_server(dog_spotter), images_server(paint=lambda request: answers[-1])
    command = ["refine", PROMPT, "--image", "photo.png", "--out", "out", "--json"]
    command += ["--model", "hands", "--base-url", hands.url, "--verifier", "eyes", "--verifier-url", eyes.url]

    refused = sightcheck(*command)
    assert (refused.status, refused.json["status"], refused.json["passed"]) == (1, "editor failed", False)
    assert np.array_equal(Image.open(refused.json["picture"]), photo) and Path(refused.json["page"]).is_file()

    answers.append("white")
    done = sightcheck(*command)
    assert (done.status, done.json["passed"], done.json["edits"]) == (0, True, 1)
    rows, columns = (np.asarray(Image.open("out/result.png")) != photo).any(axis=2).nonzero()
    changed = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
    assert done.json["regions"] == [changed] == [[76, 38, 124, 62]]

    calls = len(eyes.requests), len(hands.requests)
    assert sightcheck(*command).json == done.json and calls == (len(eyes.requests), len(hands.requests))
    assert "very-secret" not in Path("out/trace.json").read_text()


def test_ctrl_c_leaves_the_page_of_the_rounds_so_far(sightcheck, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(guard, "open_guard", lambda *_: PerfectVerifier())
    monkeypatch.setattr(Painter, "edit", interrupt)
    ended = sightcheck(
        "refine", "Exactly one red circle at the top left.", "--out", "out", "--mistake-rate", 1
    )
    assert ended.status == 130 and read_trace(Path("out")).status == "cancelled"
    assert Path("out/index.html").is_file() and Path("out/result.png").is_file()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["A dog on a beach."], "--model NAME"),
        (["A red circle.", "--image", "photo.png"], "--model NAME"),
        (["A red circle.", "--image", "absent.png"], "absent.png: no such file"),
        (["A red circle.", "--strategy", "best"], "best-of-n"),
        (["A red circle.", "--model", "real", "--mistake-rate", "0.5"], "the painter's"),
    ],
)
def test_bad_input_is_refused_before_the_verifier_loads(sightcheck, photo, monkeypatch, arguments, message):
    monkeypatch.setattr(guard, "open_guard", lambda *_: pytest.fail("The verifier was loaded."))
    ended = sightcheck("refine", *arguments, "--out", "out")
    assert ended.status == 2 and message in ended.err and not Path("out").exists()
