"""The records on a server, copied once."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mlflow.entities import ViewType
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from openbench.api import atomic, cache, digest, notify, one_line, track
from openbench_plugins.tracking.store import connected, tracked_runs

DOWNLOADS_AT_ONCE = 8


def fetch(uri: str) -> list[tuple[Path, str]]:
    """Every finished run that is not deleted. The list is always the server's."""

    def copy(info: Any) -> tuple[Path, str] | None:
        path = cache("tracked", f"{digest(uri, info.run_id, info.end_time)}.json")
        name = f"MLflow run {info.run_id} ({info.run_name})"
        try:
            if not path.exists():
                _download(get_artifact_repository(info.artifact_uri, tracking_uri=uri), path)
        except (MlflowException, OSError) as error:
            notify(f"Skipped: the record of {name} cannot be read ({one_line(error)}).")
            return None
        return path, name

    with connected(uri, create=False) as (client, experiment):
        done = "attributes.status = 'FINISHED'"
        runs = tracked_runs(client, experiment, done, ViewType.ACTIVE_ONLY) if experiment else ()
        infos = [run.info for run in runs]
        with ThreadPoolExecutor(DOWNLOADS_AT_ONCE) as threads:
            copies = list(track(threads.map(copy, infos), "Fetching records", len(infos)))
        if not all(copies):
            client.get_experiment(experiment)  # if the server has gone, fail and rank nothing
    return list(filter(None, copies))


def _download(artifacts: Any, path: Path) -> None:
    if not (names := [a.path for a in artifacts.list_artifacts() if a.path.endswith(".json")]):
        raise FileNotFoundError("it has none among its artifacts")
    with TemporaryDirectory() as folder, atomic(path) as scratch:
        scratch.write_bytes(Path(artifacts.download_artifacts(names[0], folder)).read_bytes())
