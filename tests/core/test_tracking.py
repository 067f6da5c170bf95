from unittest.mock import Mock

import mlflow
import pytest

from sightcheck.core.errors import SightcheckError
from sightcheck.core.tracking import LiveCurves, connect, log_points, naming_failures, store_name


@pytest.mark.parametrize(
    "uri",
    [
        "postgresql+psycopg://me:p%40ss@db:5432/runs",
        "postgresql+psycopg://me:p@s/s@db:5432/runs",
        "postgresql+psycopg://db:5432/runs?user=me&password=pass",
    ],
)
def test_a_stores_name_and_its_failures_hold_no_credentials(monkeypatch, uri):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    name = "postgresql+psycopg://db:5432/runs"
    assert store_name() == name
    with pytest.raises(SightcheckError) as failure, naming_failures():
        raise ValueError(f"cannot open {uri}")
    assert str(failure.value) == f"MLflow at {name} failed: cannot open {name}"


def test_curves_arrive_while_training_runs_and_a_lost_store_does_not_stop_it(tmp_path, monkeypatch, capsys):
    folder = tmp_path / "O'Brien's, 100% sure?"
    folder.mkdir()
    monkeypatch.chdir(folder)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # amid the making of its tables
        patch.setattr("alembic.op.create_table", Mock(side_effect=KeyboardInterrupt))
        connect("test")
    assert list(folder.iterdir()) == []
    connect("test")
    try:
        with mlflow.start_run() as run:
            LiveCurves("train")(1, {"reward_ground": 0.25})
            assert mlflow.get_run(run.info.run_id).data.metrics == {"train/reward_ground": 0.25}
            log_points([("tasks//a+b/../", 1.0, 0), ("x" * 300, 1.0, 0)])
            assert {"tasks/a_b", "x" * 250} < set(mlflow.get_run(run.info.run_id).data.metrics)
            mlflow.delete_run(run.info.run_id)
            LiveCurves("train")(2, {"reward_ground": 0.5})
            mlflow.MlflowClient().restore_run(run.info.run_id)
    finally:
        mlflow.set_tracking_uri(None)
    assert "Training goes on" in capsys.readouterr().err
    assert (folder / "mlflow.db").is_file()
