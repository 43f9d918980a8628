"""Against a real `mlflow server` on loopback."""

import inspect
import json
import os
import re
import socket
from contextlib import suppress
from pathlib import Path

import pytest
import requests

import openbench
from openbench.runs.records import to_json
from openbench_plugins.tracking import _configure

_configure()
from mlflow import MlflowClient, environment_variables  # noqa: E402
from mlflow.utils import validation  # noqa: E402

from openbench_plugins.tracking import sending  # noqa: E402


@pytest.fixture
def dead():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # bound but not listening, so it refuses
        yield f"http://user:secret@127.0.0.1:{ours.getsockname()[1]}"


@pytest.fixture(scope="module")
def started(tmp_path_factory, spawn, until):
    folder = tmp_path_factory.mktemp("server")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = ["--host", "127.0.0.1", "--port", port, "--workers", 1]
    flags += ["--backend-store-uri", f"sqlite:///{folder}/store.db"]
    quiet = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    server = spawn("mlflow", "server", *flags, cwd=folder, env=quiet)

    def healthy():
        assert server.poll() is None
        with suppress(requests.ConnectionError):
            return requests.get(f"http://127.0.0.1:{port}/health").ok

    until(healthy)
    yield f"http://127.0.0.1:{port}"
    server.terminate()


@pytest.fixture
def server(started, tmp_path, monkeypatch):
    """Each test finds no experiment of openbench's there."""
    client = MlflowClient(started)
    if earlier := client.get_experiment_by_name("openbench"):
        client.rename_experiment(earlier.experiment_id, tmp_path.name)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", started)
    return started


def runs_at(uri):
    client = MlflowClient(uri)
    return client.search_runs([client.get_experiment_by_name("openbench").experiment_id])


def ranked(cli, *flags):
    return cli.json("leaderboard", "blobs.npz", "--format", "json", *flags)


def test_mlflow_has_the_limits_and_settings_that_are_assumed():
    assert sending.MOST_KEY_LETTERS <= validation.MAX_ENTITY_KEY_LENGTH
    assert sending.MOST_VALUE_LETTERS <= validation.MAX_PARAM_VAL_LENGTH
    assert set(re.findall(r"MLFLOW_\w+", inspect.getsource(_configure))) < {
        *dir(environment_variables)
    }


def test_eight_writers_on_a_new_store(cli, record, server, fork, tmp_path):
    files = [Path(f"sent/{seed}.json") for seed in range(8)]
    Path("sent").mkdir()
    for seed, file in enumerate(files):
        file.write_text(to_json(record(seed, id=f"id{seed}", seed=seed, curves={})))
    writers = [fork("send", file, OPENBENCH_HOME=str(tmp_path / file.stem)) for file in files]
    assert [writer.wait() for writer in writers] == [0] * 8
    assert len(runs_at(server)) == 8
    assert ranked(cli, "--from", server) == ranked(cli, "--from", "sent")


def test_writers_share_a_new_sqlite_file(cli, leader, blobs, fork, home):
    openbench.run(leader, blobs, seeds="0-1")
    (store := home / "mlflow/mlflow.db").parent.mkdir()
    store.write_text("what a kill left of its set-up")
    Path(f"{store}.unfinished").touch()
    writers = [fork("send") for _ in range(2)]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert sum(int(re.search(r"Sent (\d)", writer.said())[1]) for writer in writers) == 2
    assert ranked(cli, "--from", f"sqlite:///{store}") == ranked(cli)
    assert "not a database" in cli.refusal("leaderboard", "--from", f"sqlite:///{store}.broken")
    assert not any(Path(name).exists() for name in ("mlruns", "mlflow.db"))
    assert "no MLflow store" in cli.refusal("leaderboard", "--from", "sqlite:///typo.db")


def test_a_run_is_tracked_whole_with_its_long_options(cli, leader, blobs, server, monkeypatch):
    source = Path("leader.py").read_text().replace("3.0\n", "3.0\n    notes: str = 'none'\n")
    Path("leader.py").write_text(source)
    monkeypatch.delenv("OPENBENCH_TRACKING")
    (record,) = openbench.run(leader, blobs, notes="é'" * 20_000)
    (run,), client = runs_at(server), MlflowClient(server)
    assert (run.info.status, run.data.params["device"]) == ("FINISHED", "cpu")
    assert run.data.params["method.notes"].startswith("é'é'")
    assert run.data.metrics["all"] == record.metrics["all"]
    assert run.data.metrics["peak_memory_mb"] > 50
    curve = client.get_metric_history(run.info.run_id, "curve.all")
    assert [point.value for point in sorted(curve, key=lambda p: p.step)] == record.curves["all"]
    suffixes = {Path(artifact.path).suffix for artifact in client.list_artifacts(run.info.run_id)}
    assert suffixes == {".json", ".npz", ".png"}
    assert ranked(cli, "--from", server) == ranked(cli)


def test_runs_made_while_it_was_down_are_sent_once(cli, leader, blobs, server, dead, monkeypatch):
    with monkeypatch.context() as down:
        down.delenv("OPENBENCH_TRACKING")
        down.setenv("MLFLOW_TRACKING_URI", dead)
        told = cli("run", leader, blobs).stderr + cli.refusal("leaderboard", "--from", dead)
    assert "`openbench send` tries again" in told
    assert "secret" not in told

    with monkeypatch.context() as cut, pytest.raises(ZeroDivisionError):
        cut.setattr(MlflowClient, "log_figure", lambda *_: 1 / 0)
        cli("send")
    assert [cli("send").stdout.split(";")[0] for _ in range(2)] == ["Sent 1", "Sent 0"]
    (run,) = runs_at(server)
    assert len(MlflowClient(server).get_metric_history(run.info.run_id, "curve.all")) == 20

    MlflowClient(server).delete_run(run.info.run_id)
    assert "Sent 0" in cli("send").stdout
    assert cli.json("leaderboard", "--from", server, "--format", "json") == []


def test_all_pages_are_read_and_a_damaged_run_hides_no_other(cli, record, server, monkeypatch):
    monkeypatch.setattr("openbench_plugins.tracking.store.PAGE", 2)
    for seed in range(5):
        Path(f"{seed}.json").write_text(to_json(record(id=f"id{seed}", seed=seed, curves={})))
    cli("send", *Path().glob("?.json"))
    damaged = next(run.info for run in runs_at(server) if run.data.params["seed"] == "3")
    MlflowClient(server).log_text(damaged.run_id, "{", "3.json")
    result = cli("leaderboard", "--from", server, "--format", "json")
    assert json.loads(result.stdout)[0]["rows"][0]["seeds"] == [0, 1, 2, 4]
    assert damaged.run_id in result.stderr
