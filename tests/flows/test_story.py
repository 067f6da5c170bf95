"""From new photos to a served model and back, with the real pipeline, Prefect, DVC, MLflow and server.

Every command runs in a network namespace that has only loopback, where each address that it tries is seen.
"""

import json
import random
from functools import partial
from pathlib import Path

import psutil
import pytest
import urllib3
from PIL import Image, ImageDraw

from sightcheck.core import paths
from sightcheck.core.params import Params
from sightcheck.release.promotion import promote
from sightcheck.release.registry import champion, register, versions

QUICK = {
    **{"build__sources": "[photos]", "build__test_share": 0.3, "build__duplicate_similarity": 1},
    **{"policy__picture_size": 64, "policy__max_regions": 1, "policy__head__width": 16},
    **{"policy__head__dropout": 0, "policy__head__stray_words": 0, "warmup__claims_per_picture": 2},
    **{"warmup__steps": 700, "warmup__batch_size": 16, "warmup__checkpoints": 1},
    **{"train__steps": 2, "train__batch_size": 16, "train__checkpoints": 1},
    **{"evaluate__max_samples": 32, "benchmarks__run": "[]", "tracking__rollouts": 0},
}


def hurry(*scripts):
    """The base model takes seconds a picture at its own size, and a weak head asks it too."""
    for script in map(Path, scripts):
        script.write_text(
            "from sightcheck.verifier import base\nbase.PICTURE_SIZE = 64\n" + script.read_text()
        )


def add_photos(batch, count):
    """A red or a blue square, with a true and a false claim."""
    folder, chance, rows = Path("photos", batch), random.Random(batch), ["image,claim,label,boxes"]
    folder.mkdir(parents=True)
    for index in range(count):
        colour, x, y = ("red", "blue")[index % 2], chance.randrange(35), chance.randrange(35)
        picture, box = Image.new("RGB", (64, 64), "white"), [x, y, x + 28, y + 28]
        ImageDraw.Draw(picture).rectangle(box, fill=colour)
        picture.save(folder / f"{index}.png")
        for said in ("red", "blue"):
            rows.append(
                f'{index}.png,The square is {said}.,{said == colour},"{box if said != colour else ""}"'
            )
    (folder / "claims.csv").write_text("\n".join(rows))


@pytest.fixture
def start(start, namespace):
    with namespace.reached():
        yield partial(start, inside=namespace)


def test_new_photos_ship_a_better_model_a_worse_one_is_refused_and_rollback_holds(
    workspace, registry, tiny_verifiers, start, until, records, namespace
):
    def sightcheck(*arguments):
        command = start("sightcheck", *arguments, "--json")
        answer = command.communicate()[0]
        assert command.returncode == 0
        return json.loads(answer)

    def served():
        fields = {"image": ("0.png", Path("photos/old/0.png").read_bytes()), "claim": "The square is red."}
        return urllib3.request("POST", f"{url}/v1/verify", fields=fields, timeout=300).json()["model_version"]

    def runs(*states):
        return records(api, "flow_runs", flow_runs={"state": {"type": {"any_": states}}})

    # A team has a few photos under DVC, and serves a poor verifier.
    add_photos("old", 4)
    workspace.dvc("add", "photos")
    promote(Params(), register(tiny_verifiers.poor).number, force=True)
    server = start("sightcheck", "serve", "--port", 0, "--poll-seconds", 0.5, "--json")
    url = json.loads(server.stdout.readline())["url"]
    hurry("stages/warmup.py", "stages/train.py", "stages/evaluate.py")
    workspace.set(**QUICK)
    workspace.publish()
    assert served() == "1"

    # New photos arrive, and the schedule fires. Ticks that come during the run are dropped.
    add_photos("new", 70)
    every_five_seconds = "* * * * * */5"
    options = ("--cron", every_five_seconds, "--port", 0, "--json")
    schedule = start("sightcheck", "schedule", *options, PREFECT_RUNNER_POLL_FREQUENCY="2")
    ui = json.loads(schedule.stdout.readline())["url"]
    api = f"{ui}/api"
    assert urllib3.request("GET", ui, timeout=300).status == 200
    assert urllib3.request("GET", ui, headers={"Host": "another.example"}, timeout=300).status == 400
    [dropped, *_] = until(lambda: runs("CANCELLED"))
    urllib3.request("POST", f"{api}/deployments/{dropped['deployment_id']}/pause_deployment", timeout=300)
    [first] = until(lambda: runs("COMPLETED", "FAILED", "CRASHED"))
    assert (first["state_type"], first["auto_scheduled"]) == ("COMPLETED", True), first["state"]["message"]
    summary = records(api, "artifacts", artifacts={"type": {"any_": ["markdown"]}})[0]["data"]
    assert "Version 2 is promoted" in summary
    assert f"Version 2 answered 8 test claims at {url}" in summary
    assert served() == "2"
    assert champion().tags["commit"] == workspace.git("rev-parse", "HEAD~")
    assert len(trainings()) == 1

    # The results are committed and pushed, photos included.
    clone = workspace.clone()
    workspace.dvc("fetch", cwd=clone)
    workspace.dvc("checkout", "photos", paths.VERIFIER, cwd=clone)
    for file in ("photos/new/69.png", paths.METRICS, paths.VERIFIER / "weights.safetensors"):
        assert (clone / file).read_bytes() == Path(file).read_bytes()

    # A change of settings gives a worse model. To save time, this one gets no report.
    workspace.set(warmup__steps=1)
    hurry("flows/flows.py")
    workspace.dvc("freeze", "evaluate", "report")
    workspace.publish()
    second = sightcheck("flow", "retrain")["steps"]
    assert second["gate"].startswith("Version 3 is refused")
    assert "push commits" in second
    assert (champion().number, served()) == (2, "2")

    # The rollback restores the first, and the next run leaves it be.
    sightcheck("rollback")
    until(lambda: served() == "1")
    assert sightcheck("flow", "retrain")["steps"] == {"outcome": "Nothing was new."}
    assert (champion().number, len(versions("verifier"))) == (1, 3)

    family = schedule.children(recursive=True)
    schedule.terminate()
    assert schedule.wait() == 0
    assert not any(map(psutil.Process.is_running, family))
    assert namespace.tried('"serve"', '"flow"', "flows.server_process", "stages/train.py") == []


def trainings():
    import mlflow

    return mlflow.search_runs(filter_string="params.seed = '0'", search_all_experiments=True)
