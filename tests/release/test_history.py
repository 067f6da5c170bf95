import subprocess
import sys
import time
from contextlib import nullcontext

import pytest
from mlflow import MlflowClient

from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.release import history
from sightcheck.release.history import append, read_history
from sightcheck.release.registry import champion
from sightcheck.release.rollback import rollback

# Three processes, forked so that MLflow is imported once, each promote two versions.
RACE = """
import multiprocessing
from sightcheck.release.history import append, read_history

def race(numbers):
    for number in numbers:
        history = read_history("verifier")
        start.wait(300)  # so that all make the same move at once, and the first time the history's run too
        while not append(history, "promoted", number, ""):
            history = read_history("verifier")

context = multiprocessing.get_context("fork")
start = context.Barrier(3)
with context.Pool(3) as pool:
    pool.map(race, [(1, 4), (2, 5), (3, 6)], chunksize=1)
"""


@pytest.fixture
def client(registry):
    """Of a store with six versions. The history never opens their files."""
    client = MlflowClient(registry)
    client.create_registered_model("verifier")
    for number in range(6):
        client.create_model_version("verifier", f"weights-{number}")
    return client


def crown(*numbers):
    for number in numbers:
        while not append(read_history("verifier"), "promoted", number, ""):
            pass


def test_each_rollback_goes_back_one_champion(client):
    crown(1, 2, 3)
    assert rollback(only_from=2).number == 3
    assert rollback(only_from=3).number == 2
    crown(4)
    assert [rollback().number, rollback().number, champion().number] == [2, 1, 1]
    with pytest.raises(InputError, match="first champion"):
        rollback()


def test_promotions_at_once_lose_no_history(client):
    subprocess.run([sys.executable, "-c", RACE], check=True)
    last = champion().number
    moves = read_history("verifier").moves
    order = [move.version for move in moves]
    assert sorted(order) == [1, 2, 3, 4, 5, 6]
    assert [move.previous for move in moves] == [None, *order[:-1]]
    assert [last, *(rollback().number for _ in range(5))] == order[::-1]


def test_a_crash_before_the_alias_moved_is_mended(client, monkeypatch):
    crown(1)
    with monkeypatch.context() as patch, pytest.raises(SightcheckError):
        patch.delattr(MlflowClient, "set_registered_model_alias")
        crown(2)
    assert champion().number == 1
    assert read_history("verifier").champions == [1, 2]
    assert champion().number == 2

    # Once the crashed process is surely gone, a move by hand counts as one again.
    monkeypatch.setattr(history, "ABANDONED_SECONDS", -time.time())
    read_history("verifier")
    client.set_registered_model_alias("verifier", "champion", "3")
    assert read_history("verifier").champions == [1, 2, 3]


def test_a_rollback_that_is_tried_again_after_a_crash_goes_back_only_once(client, monkeypatch):
    crown(1, 2, 3)
    with monkeypatch.context() as patch, pytest.raises(SightcheckError, match="may have been made"):
        patch.delattr(MlflowClient, "set_registered_model_alias")
        rollback()
    assert (rollback().number, read_history("verifier").champions) == (2, [1, 2])


@pytest.mark.parametrize(("action", "version"), [("promoted", 4), ("rolled back", 2)])
def test_a_rollback_that_is_overtaken_undoes_no_other_move(client, monkeypatch, action, version):
    def overtaken(found, *move):
        append(found, action, version, "")
        return append(found, *move)

    crown(1, 2, 3)
    monkeypatch.setattr(sys.modules[rollback.__module__], "append", overtaken)
    with pytest.raises(SightcheckError, match="just replaced") if action == "promoted" else nullcontext():
        rollback()
    assert champion().number == version


def test_changes_made_by_hand_in_mlflow_are_respected(client):
    client.set_registered_model_alias("verifier", "champion", "1")
    crown(2, 3)
    client.set_registered_model_alias("verifier", "champion", "4")
    found = read_history("verifier")
    assert [move.action for move in found.moves] == ["moved by hand", "promoted", "promoted", "moved by hand"]
    assert (found.withdrawn(3), found.withdrawn(2)) == (True, False)

    client.delete_model_version("verifier", "3")
    assert rollback(reason="\0" * 9000).number == 2
    client.delete_registered_model_alias("verifier", "champion")
    assert (read_history("verifier").champions, champion().number) == ([1, 2], 2)
