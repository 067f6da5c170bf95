import json
from pathlib import Path

import pytest
from PIL import Image

from sightcheck.core import paths
from sightcheck.core.sample_files import read_samples

LOAD_AND_ASK = """
import json, sys, mlflow
mlflow.set_tracking_uri("sqlite:///mlflow.db")
model = mlflow.pyfunc.load_model(sys.argv[1])
print(json.dumps(model.predict([{"images": sys.argv[2], "claim": claim} for claim in sys.argv[3:]])))
"""


def test_the_command_and_the_logged_model_give_the_same_verdicts(
    smoke, installed, store, sightcheck, monkeypatch
):
    folder, drawing = smoke[0], Path("marked.png").resolve()
    [picture] = read_samples(folder / paths.TRAIN)[0].images
    claims = ["There is a red circle.", "There are two squares."]
    monkeypatch.chdir(folder)

    one = sightcheck("verify", picture, "--claim", claims[0], "--draw", drawing).json
    assert {"ok", "confidence", "boxes"} <= set(one)
    assert Image.open(drawing).size == Image.open(picture).size
    both = sightcheck("verify", picture, "--claim", claims[0], "--claim", claims[1]).json
    assert [verdict.pop("claim") for verdict in both["verdicts"]] == claims
    assert both["ok"] == all(verdict["ok"] for verdict in both["verdicts"])

    [run] = store(folder)[1]
    model = f"runs:/{run.info.run_id}/verifier"
    logged = json.loads(installed("python", "-c", LOAD_AND_ASK, model, picture, *claims, cwd=folder).out)
    assert logged == [
        each | {"confidence": pytest.approx(each["confidence"], abs=0.01)} for each in both["verdicts"]
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.png"], "missing.png: no such file"),
        (["notes.png"], "notes.png: not a picture"),
        (["a.png", "--draw", "./a.png"], "would overwrite the picture"),
        (["a.png", "--draw", "a.txt"], "the name must end in"),
        (["a.png", "--claim", "a" * 4001], "Claim 1 has 4,001 characters"),  # before any model is looked for
        (["a.png"], "models/verifier: no verifier here"),
    ],
)
def test_bad_input_is_named_with_status_2(sightcheck, arguments, message):
    Image.new("RGB", (8, 8)).save("a.png")
    Path("notes.png").write_text("not a picture")
    ended = sightcheck("verify", *arguments, "--claim", "It is black.")
    assert (ended.status, ended.out) == (2, "")
    assert message in ended.err
