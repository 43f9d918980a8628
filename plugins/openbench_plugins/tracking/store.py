"""An MLflow server or SQLite file, and the runs that openbench has put there."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from requests import RequestException

from openbench.api import UsageError, one_line

EXPERIMENT = "openbench"
ID_TAG = "openbench.id"
PAGE = 1000


@contextmanager
def connected(uri: str, create: bool) -> Iterator[tuple[Any, str | None]]:
    """A client and the experiment's id. A fault of the store becomes a message."""
    try:
        if not (file := _sqlite_file(uri)):
            yield _open(uri, create, artifacts=None)
            return
        if not (create or file.exists()):
            raise UsageError(f"There is no MLflow store at {file}.")
        # Processes that set up one new file at once would trip over each other's migrations.
        with FileLock(f"{file}.lock", timeout=600):
            opened = _open(uri, create, artifacts=file.with_name("artifacts").as_uri())
        yield opened
    except (MlflowException, RequestException) as error:
        message = f"Cannot use MLflow at {uri}: {one_line(error)}"
        raise UsageError(re.sub(r"(?<=://)[^/@\s]+@", "", message)) from error  # no password


def tracked_runs(client: Any, experiment: str, condition: str, view: int) -> Iterator[Any]:
    token = None
    while True:
        page = client.search_runs([experiment], condition, view, PAGE, page_token=token)
        yield from (run for run in page if ID_TAG in run.data.tags)
        if not (token := page.token):
            return


def _sqlite_file(uri: str) -> Path | None:
    match = re.fullmatch(r"sqlite:///([^?]+).*", uri)
    return Path(match[1]).absolute() if match else None


def _open(uri: str, create: bool, artifacts: str | None) -> tuple[Any, str | None]:
    client = MlflowClient(uri)
    if create and not client.get_experiment_by_name(EXPERIMENT):
        try:
            client.create_experiment(EXPERIMENT, artifacts)
        except MlflowException:
            if not client.get_experiment_by_name(EXPERIMENT):  # another writer was not first
                raise
    experiment = client.get_experiment_by_name(EXPERIMENT)
    return client, experiment and experiment.experiment_id
