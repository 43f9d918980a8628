"""A Dask scheduler's workers."""

import os
from collections.abc import Generator, Mapping
from queue import Empty, SimpleQueue
from typing import Any

from openbench.errors import UsageError, one_line
from openbench.progress import notify
from openbench.runs.parallel.worker import SHARING, Reply, Task, work
from openbench.runs.report import WorkerError

CONNECT_SECONDS, PATIENT_SECONDS = 10, 5


def on_cluster(
    tasks: Mapping[int, Task], address: str
) -> Generator[tuple[int, Reply | Exception], None, None]:
    """The scheduler hands the run of a worker that dies to another."""
    try:
        from distributed import Client, KilledWorker, WorkerPlugin
    except ModuleNotFoundError as error:
        raise UsageError("--scheduler needs Dask: pip install distributed") from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"No Dask scheduler answers at {address}: {one_line(error)}") from error

    class Sharing(WorkerPlugin):  # type: ignore[misc]
        """Defined here, it travels by value, and so runs before a worker imports torch."""

        def setup(self, worker: object) -> None:
            os.environ.update(SHARING | dict(os.environ))

    with client:
        client.register_plugin(Sharing(), name="openbench")
        numbers, ended = {}, SimpleQueue[Any]()
        for place, (number, task) in enumerate(tasks.items()):
            future = client.submit(work, task, pure=False, priority=-place)
            future.add_done_callback(ended.put)
            numbers[future] = number
        while numbers:
            future = _next(ended, client)
            try:
                reply = future.result()
            except KilledWorker:
                reply = WorkerError("Every worker that took it died. They may need more memory.")
            except Exception as error:  # the scheduler went away, or a worker lacks openbench
                reply = error
            yield numbers.pop(future), reply


def _next(ended: SimpleQueue[Any], client: Any) -> Any:
    """Waiting goes on without workers, since a batch system may yet start some."""
    told = False
    while True:
        try:
            return ended.get(timeout=PATIENT_SECONDS)
        except Empty:
            if not told and client.status == "running" and (told := not client.nthreads()):
                notify("The scheduler has no workers. Waiting for some; finished runs are saved.")
