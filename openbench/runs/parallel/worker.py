"""What a worker process does with a run."""

import sys
import traceback
from contextlib import chdir, redirect_stdout
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock

import torch
from loky import cpu_count

from openbench.api.protocol import Trace
from openbench.api.record import Record
from openbench.errors import UsageError
from openbench.runs.execution import execute
from openbench.runs.planning import Job, Planner
from openbench.runs.records import read_trace
from openbench.runs.report import WorkerError
from openbench.storage.files import is_full_disk

# Workers may share cores, which an idle thread must then give up. It is read as torch loads.
SHARING = {"OMP_WAIT_POLICY": "PASSIVE"}

_one_at_a_time = Lock()  # the random generators and the working directory are the process's
_planners: dict[str, Planner] = {}  # the latest command's, with its data and encoders loaded


@dataclass(frozen=True)
class Task:
    job: Job
    expected: tuple[str, str]  # the method's code and the data, as the command found them
    device: str | None
    force: bool
    threads: int  # the command's own, since sums round differently with another number
    folder: Path  # where the command's relative paths start


@dataclass(frozen=True)
class Reply:
    record: Record
    trace: Trace
    fresh: bool


def work(task: Task) -> Reply | Exception:
    """The worker plans the run again, so the record names the code and the hardware that ran."""
    job, folder = task.job, task.folder if task.folder.is_dir() else Path()
    with _one_at_a_time, chdir(folder), redirect_stdout(sys.stderr):
        torch.set_num_threads(min(task.threads, cpu_count()))
        try:
            if job.token not in _planners:
                _planners.clear()
                _planners[job.token] = Planner(replace(job.request, device=task.device))
            planned = _planners[job.token].plan(job)
            if planned.code_and_data != task.expected:
                raise UsageError(
                    f"A worker has other code or data for {planned.identity['method']}. If either "
                    "was edited, run the command again, with a cluster's workers restarted."
                )
            record, fresh = execute(planned, task.force)
            return Reply(record, read_trace(planned.path), fresh)
        # As text, since a plugin's exception may not survive pickling.
        except UsageError as error:
            return UsageError(str(error))
        except Exception as error:
            if is_full_disk(error):
                return OSError(*error.args)
            return WorkerError(f"{type(error).__name__}: {error}\n\n{traceback.format_exc()}")
