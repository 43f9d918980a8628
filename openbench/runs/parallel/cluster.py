"""A Dask scheduler's workers."""

from collections.abc import Generator, Mapping

from openbench.errors import UsageError, one_line
from openbench.progress import notify
from openbench.runs.parallel.worker import Reply, Task, WorkerError, work

CONNECT_SECONDS = 10


def on_cluster(
    tasks: Mapping[int, Task], address: str
) -> Generator[tuple[int, Reply | Exception], None, None]:
    """The scheduler hands the run of a worker that dies to another."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ModuleNotFoundError as error:
        raise UsageError("--scheduler needs Dask: pip install distributed") from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"No Dask scheduler answers at {address}: {one_line(error)}") from error

    with client:
        if not client.nthreads():
            notify("The scheduler has no workers yet. Waiting for some.")
        numbers = {
            client.submit(work, task, pure=False, priority=-place): number
            for place, (number, task) in enumerate(tasks.items())
        }
        for future in as_completed(numbers, loop=client.loop):
            try:
                reply = future.result()
            except KilledWorker:
                reply = WorkerError("Every worker that took it died. They may need more memory.")
            except Exception as error:  # the scheduler went away, or a worker lacks openbench
                reply = error
            yield numbers.pop(future), reply
