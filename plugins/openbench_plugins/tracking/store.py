"""An MLflow server or SQLite file, and the runs that openbench has put there."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from requests import RequestException
from sqlalchemy.exc import SQLAlchemyError

from openbench.api import UsageError, one_line

EXPERIMENT = "openbench"
ID_TAG = "openbench.id"
PAGE = 1000


@contextmanager
def connected(uri: str, create: bool) -> Iterator[tuple[Any, str | None]]:
    """A client and the experiment's id. A fault of the store becomes a message."""
    try:
        if not (file := _sqlite_file(uri)):
            yield _open(uri, create)
        elif create:
            yield _open_file(uri, file)
        else:
            with _copy(file) as copy:
                yield _open(f"sqlite:///{copy.as_posix()}", create)
    except (ImportError, MlflowException, RequestException, SQLAlchemyError, sqlite3.Error) as e:
        message = f"Cannot use MLflow at {uri}: {one_line(e)}"
        raise UsageError(without_password(message)) from e


def without_password(text: str) -> str:
    return re.sub(r"(?<=://)[^/@\s]+@", "", text)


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


def _open_file(uri: str, file: Path) -> tuple[Any, str | None]:
    """MLflow sets a new file up in many steps. Neither a rival nor a kill may come between."""
    unfinished = Path(f"{file}.unfinished")
    with FileLock(f"{file}.lock", timeout=600):
        if unfinished.exists() and file.exists():
            file.replace(f"{file}.broken")
        if not file.exists():
            unfinished.touch()
        opened = _open(uri, create=True, artifacts=file.with_name("artifacts").as_uri())
        unfinished.unlink(missing_ok=True)
    return opened


@contextmanager
def _copy(file: Path) -> Iterator[Path]:
    """MLflow migrates any file that it opens, and this one may be somebody else's."""
    if not file.exists():
        raise UsageError(f"There is no MLflow store at {file}.")
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as original:
            original.execute("VACUUM INTO ?", [str(copy := Path(folder, "copy.db"))])
        yield copy


def _open(uri: str, create: bool, artifacts: str | None = None) -> tuple[Any, str | None]:
    client = MlflowClient(uri)
    if create and not client.get_experiment_by_name(EXPERIMENT):
        try:
            client.create_experiment(EXPERIMENT, artifacts)
        except MlflowException:
            if not client.get_experiment_by_name(EXPERIMENT):  # another writer was not first
                raise
    experiment = client.get_experiment_by_name(EXPERIMENT)
    return client, experiment and experiment.experiment_id
