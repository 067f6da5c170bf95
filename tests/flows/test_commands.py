import socket

import pytest

from sightcheck.cli.flows.server import prefect_server
from sightcheck.core import paths
from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.files import try_lock


def test_mistakes_in_schedules_and_names_are_named(workspace):
    from sightcheck.cli.flows.deployments import find_flow, listed_flows

    with pytest.raises(InputError, match="--cron 'daily at 3': not a cron"):
        listed_flows("daily at 3")
    with pytest.raises(InputError, match=r"no flow train\. Its flows are retrain, evaluate, deploy"):
        find_flow(listed_flows(), "train")
    paths.DEPLOYMENTS.write_text(paths.DEPLOYMENTS.read_text().replace("UTC", "Atlantis"))
    with pytest.raises(InputError, match=r"prefect.yaml, line \d+: deployments.0.schedules.0.timezone"):
        listed_flows()


def test_a_port_in_use_is_refused(workspace, monkeypatch):
    monkeypatch.delenv("PREFECT_API_URL", raising=False)
    monkeypatch.setenv("PREFECT_HOME", "")  # to be restored
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="already in use"):
        prefect_server(taken.getsockname()[1], lasting=True).__enter__()


def test_a_named_server_that_is_down_is_not_replaced_and_its_password_is_not_shown(workspace, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("PREFECT_API_URL", f"http://me:hunter2@127.0.0.1:{deaf.getsockname()[1]}/api")
        with pytest.raises(SightcheckError, match=r"http://\*\*\*@127.0.0.1:\d+/api does not answer"):
            prefect_server().__enter__()
    assert not paths.PREFECT_HOME.exists()


def test_a_flow_does_not_share_the_server_of_another_flow(workspace, monkeypatch):
    monkeypatch.delenv("PREFECT_API_URL", raising=False)
    monkeypatch.setenv("PREFECT_HOME", "")  # to be restored
    paths.PREFECT_HOME.mkdir()
    with (paths.PREFECT_HOME / "address").open("w") as address:
        assert try_lock(address)
        with pytest.raises(SightcheckError, match="is at work here"):
            prefect_server().__enter__()
