"""The shipped flows on a real Prefect server, over a few shell stages."""

import os
import signal
from contextlib import ExitStack, chdir
from pathlib import Path
from unittest.mock import patch

import psutil
import pytest
import urllib3

from sightcheck.cli.flows.server import prefect_server
from sightcheck.cli.pipeline.locks import alone
from sightcheck.core import paths
from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.params import Params
from sightcheck.core.sample_files import read_samples, write_samples
from sightcheck.release.promotion import promote
from sightcheck.release.registry import champion, register

TRAIN = {
    "cmd": 'mkdir -p models && cp -r "$(cat choice)" models/verifier',
    "deps": ["choice"],
    "outs": ["models/verifier"],
}
ENDLESS = {"cmd": "trap 'touch ../stopped; exit 1' TERM; touch ../started; while :; do sleep 1; done"}


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker
    from prefect.settings import PREFECT_API_URL, temporary_settings

    with (
        patch.dict(os.environ),
        chdir(tmp_path_factory.mktemp("server 100%41?")),
        prefect_server() as address,
        temporary_settings({PREFECT_API_URL: address}),
    ):
        assert (paths.PREFECT_HOME / "prefect.db").is_file()
        yield address
        APILogWorker.drain_all()
        EventsWorker.drain_all()


@pytest.fixture
def run(api, workspace, registry, tiny_verifiers):
    """Runs a flow here. `poor` is the champion, and `train` makes the verifier that `choice` names."""
    from prefect.flows import load_flow_from_entrypoint

    for split in (paths.TRAIN, paths.VAL, paths.TEST):
        write_samples(split, read_samples(tiny_verifiers.samples / split.name))
    Path("choice").write_text(str(tiny_verifiers.poor))
    promote(Params(), register(tiny_verifiers.poor).number, force=True)
    return lambda name="retrain": load_flow_from_entrypoint(f"flows/flows.py:{name}")(2, 0)


@pytest.fixture
def service(run, workspace, serving):
    """Serves a model until the test ends, and makes it the flows' target."""
    with ExitStack() as stack:
        yield lambda model: workspace.set(flows__service_url=stack.enter_context(serving(model)).url)


@pytest.fixture
def last_summary(api, records):
    return lambda: records(api, "artifacts", artifacts={"type": {"any_": ["markdown"]}})[-1]["data"]


def test_each_stage_is_a_task_a_passing_fault_is_retried_and_an_idle_run_does_nothing(
    workspace, run, api, records, until, last_summary
):
    flaky = "echo Counting ${item}; test -e ../tried && touch ${item} || { touch ../tried; exit 1; }"
    own = {"foreach": ["a", "b"], "do": {"cmd": flaky, "deps": ["models/verifier"], "outs": ["${item}"]}}
    workspace.pipeline(own=own, train=TRAIN)
    assert list(run())[:4] == ["train", "own@a", "own@b", "commit results"]

    of_run = {"id": {"any_": [records(api, "flow_runs")[-1]["id"]]}}

    def tasks():
        done = records(
            api, "task_runs", flow_runs=of_run, task_runs={"state": {"type": {"any_": ["COMPLETED"]}}}
        )
        return {task["name"].rpartition("-")[0]: task for task in done}

    until(lambda: "push commits" in tasks())
    assert [tasks()[name]["run_count"] for name in ("train", "own@a", "own@b")] == [1, 2, 1]
    of_task = {"task_run_id": {"any_": [tasks()["own@b"]["id"]]}}
    until(lambda: "Counting b" in [line["message"] for line in records(api, "logs", logs=of_task)])

    head = workspace.git("rev-parse", "HEAD", cwd=workspace.upstream)
    assert run() == {"outcome": "Nothing was new."}
    assert "Nothing was new." in last_summary()
    assert workspace.git("rev-parse", "HEAD") == head


def test_a_failed_data_gate_is_not_retried_and_its_summary_is_plain_text_without_secrets(
    workspace, run, last_summary, monkeypatch, capfd
):
    monkeypatch.setenv("SOME_API_KEY", "key-hunter2")
    Path("fault").write_text("\n```\n<img src=x>\rhttps://me:hunter2@host/a?sig=hunter2\n")
    validate = {"cmd": "echo >> ../tries; cat fault; echo $SOME_API_KEY; exit 2", "outs": ["valid"]}
    workspace.pipeline(validate=validate, train=TRAIN | {"deps": ["valid"]})
    with pytest.raises(InputError, match="The stage validate ended"):
        run()
    assert Path("../tries").read_text() == "\n"
    assert not paths.VERIFIER.exists()
    assert "<img src=x>" in last_summary()
    assert all(line.startswith("    ") for line in last_summary().splitlines())
    assert "hunter2" not in last_summary() + "".join(capfd.readouterr())


def test_a_run_leaves_a_busy_workspace_alone(workspace, run, last_summary):
    workspace.pipeline(train=TRAIN)
    with alone(), pytest.raises(SightcheckError, match="Another"):
        run()
    assert not paths.VERIFIER.exists()
    assert "Another" in last_summary()


def test_a_champion_that_does_not_go_live_is_rolled_back_once_and_its_results_are_kept(
    workspace, run, tiny_verifiers, service
):
    service("models:/verifier/1")
    workspace.set(flows__wait_seconds=0.1)
    Path("choice").write_text(str(tiny_verifiers.better))
    workspace.pipeline(train=TRAIN)
    with pytest.raises(SightcheckError, match=r"Version 2 is not live .* the service has version 1"):
        run()
    assert champion().number == 1
    assert "dvc.lock" in workspace.git("ls-tree", "HEAD", cwd=workspace.upstream)
    assert run() == {"outcome": "Nothing was new."}

    promote(Params(), 2, force=True)
    with pytest.raises(SightcheckError, match="Version 2 is not live"):
        run("deploy")
    assert champion().number == 2  # a person's choice, and not the flow's to undo


def test_on_kubernetes_a_failed_rollout_is_followed_by_that_of_the_restored_champion(
    workspace, run, tiny_verifiers, service
):
    """tests/release has the rollout itself, on a real API server."""
    service("models:/verifier/1")
    workspace.set(flows__target="kubernetes")
    Path("choice").write_text(str(tiny_verifiers.better))
    workspace.pipeline(train=TRAIN)
    with (
        patch("sightcheck.release.kube.connect", autospec=True),
        patch("sightcheck.release.rollout.store_name", lambda: "http://mlflow:5000"),
        patch("sightcheck.release.rollout.roll_out", autospec=True) as roll_out,
        pytest.raises(SightcheckError, match=r"^Crash loop$"),
    ):
        roll_out.side_effect = [SightcheckError("Crash loop")] * 3 + [None]
        run()
    assert [call.args[1] for call in roll_out.call_args_list] == [2, 2, 2, 1]
    assert champion().number == 1


def test_the_next_run_finishes_what_a_dead_one_began(workspace, run, tiny_verifiers, service):
    from sightcheck.cli.flows import data, release

    service("models:/verifier@champion")
    Path("choice").write_text(str(tiny_verifiers.better))
    workspace.pipeline(train=TRAIN, validate={"cmd": "true", "deps": ["choice"]})

    def die(*_):
        raise SystemExit

    for module, step, champion_then in ((release, "gate", 1), (release, "check", 2), (data, "push_data", 2)):
        with patch.object(module, step, die), pytest.raises(SystemExit):
            run()
        assert champion().number == champion_then
        assert champion().tags.get("flow") == {"check": "on trial", "push_data": "accepted"}.get(step)
        assert "dvc.lock" not in workspace.git("ls-tree", "HEAD", cwd=workspace.upstream)
    assert list(run()) == ["push data", "push commits", "outcome"]
    assert "dvc.lock" in workspace.git("ls-tree", "HEAD", cwd=workspace.upstream)

    assert "Version 2 answered 8 test claims" in run("deploy")["check"]
    assert "Version 2, on 24 test samples that it has not seen" in run("evaluate")["score"]


def test_a_work_pool_runs_the_flow_in_the_workspace_and_cancelling_stops_the_stage(
    workspace, api, start, records, until
):
    workspace.pipeline(endless=ENDLESS)
    urllib3.request("POST", f"{api}/work_pools/", json={"name": "sightcheck", "type": "process"})
    assert start("prefect", "--no-prompt", "deploy", "--all", "--prefect-file", paths.DEPLOYMENTS).wait() == 0
    deployments = {each["entrypoint"].rpartition(":")[2]: each for each in records(api, "deployments")}
    assert deployments.keys() == {"retrain", "evaluate", "deploy"}
    retrain = deployments["retrain"]
    assert [each["schedule"]["cron"] for each in retrain["schedules"]] == ["0 3 * * *"]
    assert retrain["global_concurrency_limit"]["limit"] == 1

    asked = urllib3.request("POST", f"{api}/deployments/{retrain['id']}/create_flow_run", json={}).json()
    with chdir("/"):
        worker = start("prefect", "worker", "start", "--pool", "sightcheck", "--run-once")
    until(lambda: Path("../started").exists() or worker.poll() is not None)
    cancelling = {"state": {"type": "CANCELLING"}}
    urllib3.request("POST", f"{api}/flow_runs/{asked['id']}/set_state", json=cancelling)
    worker.communicate()
    assert Path("../stopped").exists()
    assert urllib3.request("GET", f"{api}/flow_runs/{asked['id']}").json()["state_type"] == "CANCELLED"
    [summary] = records(api, "artifacts", artifacts={"flow_run_id": {"any_": [asked["id"]]}})
    assert "Stopped before its end" in summary["data"]


def test_a_killed_run_leaves_no_process_and_no_lock_and_the_next_marks_it_crashed(
    workspace, api, start, until, records
):
    from sightcheck.cli.flows.run import _close_abandoned

    workspace.pipeline(endless=ENDLESS)
    command = start("sightcheck", "flow", "retrain")
    until(lambda: Path("../started").exists() or command.poll() is not None)
    family = command.children(recursive=True)
    command.send_signal(signal.SIGKILL)
    until(lambda: not any(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in family))
    assert Path("../stopped").exists()
    with alone():
        _close_abandoned()
    assert records(api, "flow_runs")[-1]["state_type"] == "CRASHED"
