"""Every finished run goes to MLflow, unless OPENBENCH_TRACKING is `off`."""

import os
from pathlib import Path

from openbench.api import Record, hookimpl


@hookimpl
def openbench_run_finished(record: Record, path: Path) -> None:
    if os.environ.get("OPENBENCH_TRACKING", "").lower() in ("off", "0", "false", "no"):
        return
    # MLflow reads these as it is imported. By default it would retry a dead server for minutes.
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "WARNING")
    os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "20")
    from openbench_plugins.tracking.mlflow_runs import log_run

    log_run(record, path)
