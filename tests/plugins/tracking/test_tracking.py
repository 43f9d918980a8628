import json
import os
import socket
import subprocess
import sys
from pathlib import Path


def run_tracked(leader, blobs, **environment):
    """In a process of its own, since MLflow reads its settings once."""
    environment = {k: v for k, v in os.environ.items() if k != "OPENBENCH_TRACKING"} | environment
    command = [sys.executable, "-m", "openbench", "run", leader, blobs, "--json"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    return json.loads(done.stdout)[0], done.stderr


def test_a_run_is_tracked_without_any_set_up(leader, blobs, home, monkeypatch):
    record, errors = run_tracked(leader, blobs)
    assert "Warning" not in errors
    assert not Path("mlruns").exists()
    assert not Path("mlflow.db").exists()

    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    from mlflow import MlflowClient

    client = MlflowClient(f"sqlite:///{home}/mlflow/mlflow.db")
    (run,) = client.search_runs([client.get_experiment_by_name("openbench").experiment_id])
    assert run.info.status == "FINISHED"
    assert run.data.tags["openbench.id"] == record["id"]
    assert run.data.metrics["all"] == record["metrics"]["all"]
    assert run.data.params["method.radius"] == "3.0"
    (kept,) = home.glob("mlflow/artifacts/**/*.json")
    assert json.loads(kept.read_text()) == record


def test_a_dead_server_loses_no_run(leader, blobs, home):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # bound but not listening, so it refuses
        uri = f"http://127.0.0.1:{ours.getsockname()[1]}"
        record, errors = run_tracked(leader, blobs, MLFLOW_TRACKING_URI=uri)
    assert "tracking failed" in errors
    (saved,) = home.glob("runs/*/*.json")
    assert json.loads(saved.read_text()) == record
