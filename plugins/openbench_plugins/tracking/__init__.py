"""Runs go to MLflow, unless OPENBENCH_TRACKING is `off`, and leaderboards read them back."""

import os
from collections.abc import Sequence
from pathlib import Path

from openbench.api import Record, UsageError, hookimpl, notify

SCHEMES = ("http", "sqlite", "postgresql", "mysql", "mssql", "databricks")


@hookimpl
def openbench_run_finished(record: Record, path: Path) -> None:
    if os.environ.get("OPENBENCH_TRACKING", "").lower() not in ("off", "0", "false", "no"):
        try:
            _send([(path, record)])
        except UsageError as error:
            raise UsageError(f"{error}\n`openbench send` tries again.") from error


@hookimpl
def openbench_send_records(records: Sequence[tuple[Path, Record]]) -> int:
    if not os.environ.get("MLFLOW_TRACKING_URI"):
        notify("MLFLOW_TRACKING_URI is not set, so the runs go to the store in openbench's home.")
    return _send(records)


@hookimpl
def openbench_fetch_records(uri: str) -> list[tuple[Path, str]] | None:
    if not uri.lower().startswith(SCHEMES):
        return None
    _configure()
    from openbench_plugins.tracking.fetching import fetch

    return fetch(uri)


def _send(records: Sequence[tuple[Path, Record]]) -> int:
    _configure()
    from openbench_plugins.tracking.sending import send

    return send(records, os.environ.get("MLFLOW_TRACKING_URI"))


def _configure() -> None:
    """MLflow reads these as it is imported. By default it would retry a dead server for minutes."""
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "WARNING")
    os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
    os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "20")
