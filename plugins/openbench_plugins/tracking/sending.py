"""Records as MLflow runs, each once."""

import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from mlflow.entities import Metric, Param, ViewType
from mlflow.exceptions import MlflowException

from openbench.api import Record, UsageError, digest, exclusive, home, one_line, track
from openbench_plugins.tracking.curves import curves_figure
from openbench_plugins.tracking.store import ID_TAG, connected, tracked_runs, without_password

MOST_KEY_LETTERS, MOST_VALUE_LETTERS = 250, 6000  # MLflow's limits


def send(records: Sequence[tuple[Path, Record]], server: str | None) -> int:
    """To the server, or else to a SQLite file in openbench's home. Returns how many were new."""
    uri, sent = server or f"sqlite:///{home('mlflow', 'mlflow.db').as_posix()}", 0
    refused = []
    with connected(uri, create=True) as (client, experiment):
        assert experiment is not None
        for path, record in track(records, "Tracking"):
            with exclusive(digest(uri, record.id), "sending the same run"):
                try:
                    sent += _send(client, experiment, record, path)
                except (MlflowException, ValueError) as error:
                    client.get_experiment(experiment)  # if the server has gone, stop here
                    refused.append(f"{path.name} ({one_line(error)})")
    if refused:
        raise UsageError(without_password(f"MLflow at {uri} did not take {'; '.join(refused)}."))
    return sent


def _send(client: Any, experiment: str, record: Record, path: Path) -> bool:
    """A run is marked finished last, and one that was cut short is taken up where it is."""
    end = round(datetime.fromisoformat(record.provenance["finished"]).timestamp() * 1000)
    start = end - round(record.seconds["total"] * 1000)
    # Deleted runs count, so that they stay deleted. A forced run has the same id but its own time.
    twins = list(tracked_runs(client, experiment, f"tags.`{ID_TAG}` = '{record.id}'", ViewType.ALL))
    own = [
        run.info
        for run in twins
        if run.info.start_time == start
        or run.data.metrics.get("seconds.total") == record.seconds["total"]
    ]
    if any(info.status == "FINISHED" or info.lifecycle_stage == "deleted" for info in own):
        return False
    name = _cut(f"{record.method} {record.benchmark} seed {record.seed}", MOST_KEY_LETTERS)
    info = own[0] if own else client.create_run(experiment, start, {ID_TAG: record.id}, name).info
    client.log_batch(info.run_id, _metrics(record, end), _params(record), synchronous=True)
    for file in filter(Path.exists, (path, path.with_suffix(".npz"))):
        client.log_artifact(info.run_id, str(file))
    if len(record.curves) > 1:
        client.log_figure(info.run_id, curves_figure(record), "curves.png")
    client.set_terminated(info.run_id, end_time=end)
    return True


def _params(record: Record) -> list[Any]:
    """Long values are cut here, and whole in the record."""
    params = {name: getattr(record, name) for name in ("method", "benchmark", "seed", "training")}
    params |= {name: record.provenance.get(name) for name in ("device", "hardware", "threads")}
    params |= record.setting
    params |= {f"{p}.{k}": v for p, values in record.options.items() for k, v in values.items()}
    texts = {_key(name): _cut(str(value), MOST_VALUE_LETTERS) for name, value in params.items()}
    return [Param(*pair) for pair in texts.items()]


def _metrics(record: Record, time: int) -> list[Any]:
    values = record.metrics | {f"seconds.{stage}": s for stage, s in record.seconds.items()}
    values |= {f"{k}_mb": v / 1e6 for k, v in record.provenance.items() if k.startswith("peak_")}
    points = [(name, value, 0) for name, value in values.items()]
    for name, curve in record.curves.items():
        points += [(f"curve.{name}", value, step) for step, value in enumerate(curve, 1)]
    return [Metric(_key(k), float(v), time, step) for k, v, step in points if v is not None]


def _key(name: str) -> str:
    return re.sub(r"[^\w.-]", "_", name)[:MOST_KEY_LETTERS]


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."
