import shutil
import socket
import weakref
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from threading import Event
from unittest.mock import Mock

import mlflow
import pytest
from safetensors.torch import load_file, save_file

from sightcheck import InputError, Verifier
from sightcheck.core import paths
from sightcheck.core.errors import SightcheckError
from sightcheck.core.params import Params
from sightcheck.release.promotion import promote
from sightcheck.release.registry import register
from sightcheck.release.rollback import rollback
from sightcheck.server import following

CHAMPION = "models:/verifier@champion"


def crown(folder):
    """As someone might in MLflow's own pages, with no gate and no trial."""
    number = str(register(folder).number)
    mlflow.MlflowClient().set_registered_model_alias("verifier", "champion", number)
    return number


def readiness(server):
    answer = server.http.get("/readyz")
    assert answer.status_code == 200
    return answer.json()


def test_eight_clients_lose_nothing_to_a_promotion_and_a_rollback(
    registry, serving, tiny_verifiers, squares, ask, until
):
    folders = {"1": tiny_verifiers.good, "2": tiny_verifiers.better}
    first, second = (register(folder).number for folder in folders.values())
    promote(Params(), first, force=True)
    pictures = [sample.images[0] for sample in squares.val[:16:2]]
    claims = [sample.claim for sample in squares.val[:16] if not sample.label]
    seen, done = [[] for _ in pictures], Event()

    def client(number):
        while not done.is_set():
            seen[number].append(ask(server, claims[number], [pictures[number]]).raise_for_status().json())

    def all_hear_from(version):
        for running in filter(lambda one: one.done(), clients):
            running.result()
        return all(answers and answers[-1]["model_version"] == version for answers in seen)

    with serving(CHAMPION) as server, ThreadPoolExecutor(8) as pool:
        replaced = weakref.ref(server.service.model.served.verifier._saved.policy._patches)
        clients = [pool.submit(client, number) for number in range(8)]
        try:
            until(lambda: all_hear_from("1"))
            promote(Params(), second, force=True)
            until(lambda: all_hear_from("2"))
            assert replaced() is None
            rollback()
            until(lambda: all_hear_from("1"))
        finally:
            done.set()
        for running in clients:
            running.result()

    verifiers = {version: Verifier.load(folder) for version, folder in folders.items()}
    for picture, claim, answers in zip(pictures, claims, seen, strict=True):
        boxes = {version: verifier.check(picture, claim).boxes[0] for version, verifier in verifiers.items()}
        assert boxes["1"] != pytest.approx(boxes["2"], abs=2)
        assert [version for version, _ in groupby(one["model_version"] for one in answers)] == ["1", "2", "1"]
        for answer in answers:
            # A batch's size can change the last bit, and so the rounding.
            assert answer["boxes"] == [pytest.approx(boxes[answer["model_version"]], abs=1)]


def test_the_workspaces_verifier_answers_until_there_is_a_champion(
    registry, serving, tiny_verifiers, ask, until, capsys, monkeypatch
):
    shutil.copytree(tiny_verifiers.good, paths.VERIFIER)
    with pytest.raises(InputError, match="not in MLflow"), serving(CHAMPION):
        pass

    with serving(None) as server:
        assert ask(server).json()["model_version"].startswith("local-")
        assert "models/verifier answers until" in capsys.readouterr().err
        during = []
        monkeypatch.setattr(Verifier, "try_out", lambda _: during.append(ask(server).json()["model_version"]))
        number = crown(tiny_verifiers.better)
        until(lambda: ask(server).json()["model_version"] == number)
        assert during[0].startswith("local-")  # so requests do not wait for a new head's trial


def test_the_workspaces_verifier_never_stands_in_for_a_champion(
    registry, serving, tiny_verifiers, monkeypatch
):
    shutil.copytree(tiny_verifiers.poor, paths.VERIFIER)
    crown(tiny_verifiers.good)
    for step in ("download", "look_up"):
        monkeypatch.setattr(following, step, Mock(side_effect=SightcheckError(f"{step} failed")))
        with pytest.raises(SightcheckError, match=f"{step} failed"), serving(None):
            pass


def test_a_champion_that_loads_but_cannot_answer_is_not_served(
    registry, serving, tiny_verifiers, ask, until, metric, tmp_path, monkeypatch
):
    monkeypatch.setattr(following, "FIRST_PAUSE", 10**6)
    weights = shutil.copytree(tiny_verifiers.better, tmp_path / "broken") / "weights.safetensors"
    save_file({name: weight * float("nan") for name, weight in load_file(weights).items()}, weights)
    good = crown(tiny_verifiers.good)
    polls, look_up = [], following.look_up
    monkeypatch.setattr(following, "look_up", lambda alias: polls.append(alias) or look_up(alias))

    with serving(CHAMPION) as server:
        broken = crown(weights.parent)
        until(lambda: readiness(server)["failed_version"] == broken)
        polls.clear()
        until(lambda: len(polls) > 3)

        assert ask(server).json()["model_version"] == readiness(server)["model_version"] == good
        assert metric(server, "model_switch_failed") == metric(server, "model_info", version=good) == 1
        assert metric(server, "model_switches_total", outcome="failed") == 1

        crown(tiny_verifiers.good)
        until(lambda: readiness(server)["failed_version"] is None)


def test_a_version_whose_files_were_out_of_reach_is_tried_again(
    registry, serving, tiny_verifiers, until, metric, tmp_path
):
    crown(tiny_verifiers.good)
    register(tiny_verifiers.better)

    with serving(CHAMPION) as server:
        away = (tmp_path / "mlruns").rename(tmp_path / "away")
        number = crown(tiny_verifiers.better)
        until(lambda: readiness(server)["failed_version"] == number)
        away.rename(tmp_path / "mlruns")
        until(lambda: metric(server, "model_switches_total", outcome="done") == 1)

        assert metric(server, "model_info") == metric(server, "model_info", version=number) == 1


def test_it_serves_on_while_mlflow_hangs_or_is_down_and_follows_again_afterwards(
    registry, serving, tiny_verifiers, ask, until, metric, monkeypatch
):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    first = crown(tiny_verifiers.good)

    with serving(CHAMPION) as server, socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}"
        # The follower's own thread changes the address, since MLflow writes that variable on every poll.
        stores, look_up = [address], following.look_up
        monkeypatch.setattr(
            following,
            "look_up",
            lambda alias: monkeypatch.setenv("MLFLOW_TRACKING_URI", stores[-1]) or look_up(alias),
        )
        silent.settimeout(120)
        with silent.accept()[0]:
            assert ask(server).json()["model_version"] == first
        silent.close()
        until(lambda: readiness(server)["registry_reachable"] is False)
        assert ask(server).json()["model_version"] == first
        assert metric(server, "registry_unreachable") == 1

        stores.append(registry)
        until(lambda: readiness(server)["registry_reachable"])
        second = crown(tiny_verifiers.better)
        until(lambda: readiness(server)["model_version"] == second)


def test_a_bare_number_is_told_how_a_version_is_named(serving):
    with pytest.raises(InputError, match="models:/verifier/12"), serving("12"):
        pass
