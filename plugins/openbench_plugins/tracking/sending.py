"""A record as an MLflow run."""

import os
import re
import time
from pathlib import Path

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Metric, Param

from openbench.api import Record, home

EXPERIMENT = "openbench"


def log_run(record: Record, path: Path) -> None:
    """Log to the server in MLFLOW_TRACKING_URI, or else to a SQLite file in openbench's home."""
    server = os.environ.get("MLFLOW_TRACKING_URI")
    # Two processes that set up one new store at once would trip over each other's migrations.
    with FileLock(home("mlflow", "setup.lock"), timeout=120):
        client = MlflowClient(server or f"sqlite:///{home('mlflow', 'mlflow.db').as_posix()}")
        if experiment := client.get_experiment_by_name(EXPERIMENT):
            experiment_id = experiment.experiment_id
        else:
            artifacts = None if server else home("mlflow", "artifacts").as_uri()
            experiment_id = client.create_experiment(EXPERIMENT, artifacts)

    now = round(time.time() * 1000)
    run_id = client.create_run(
        experiment_id,
        start_time=now - round(record.seconds["total"] * 1000),
        tags={"openbench.id": record.id},
        run_name=f"{record.method} {record.benchmark} seed {record.seed}",
    ).info.run_id
    params = {name: getattr(record, name) for name in ("method", "benchmark", "seed", "training")}
    params |= record.setting
    params |= {f"{p}.{k}": v for p, values in record.options.items() for k, v in values.items()}
    metrics = record.metrics | {f"seconds.{stage}": s for stage, s in record.seconds.items()}
    client.log_batch(
        run_id,
        [Metric(name, value, now, 0) for name, value in metrics.items() if value is not None],
        [Param(name, str(value)) for name, value in params.items()],
    )
    points = [
        Metric("curve." + re.sub(r"[^\w.-]", "_", name), value, now, step)
        for name, curve in record.curves.items()
        for step, value in enumerate(curve, 1)
        if value is not None
    ]
    client.log_batch(run_id, points)
    for file in (path, path.with_suffix(".npz")):
        client.log_artifact(run_id, str(file))
    client.set_terminated(run_id, end_time=now)
