"""Worker processes on this machine, each with one of the GPUs."""

import os
from collections import deque
from collections.abc import Generator, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from dataclasses import replace

import torch
from loky import ProcessPoolExecutor, cpu_count

from openbench.progress import notify
from openbench.runs.parallel.startup import start_worker
from openbench.runs.parallel.worker import SHARING, Reply, Task, work
from openbench.runs.report import WorkerError


def in_processes(
    tasks: Mapping[int, Task], jobs: int
) -> Generator[tuple[int, Reply | Exception], None, None]:
    """Each process has a pool to itself, so one that dies costs only its own run."""
    jobs = min(jobs, len(tasks))
    share = max(1, cpu_count() // jobs)
    if torch.get_num_threads() > share and not torch.cuda.is_available():
        notify(f"With OMP_NUM_THREADS={share}, the jobs would not compete for cores.")
    pools, queue = [_pool() for _ in range(jobs)], deque(tasks.items())
    running: dict[Future[Reply | Exception], tuple[int, int]] = {}

    def feed(slot: int) -> None:
        if queue:
            number, task = queue.popleft()
            placed = replace(task, device=device_of(slot, task.device))
            try:
                future = pools[slot].submit(work, placed)
            except BrokenExecutor:  # its process has died, in the last run or since
                pools[slot] = _pool()
                future = pools[slot].submit(work, placed)
            running[future] = slot, number

    try:
        for slot in range(jobs):
            feed(slot)
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                slot, number = running.pop(future)
                try:
                    reply = future.result()
                except BrokenExecutor:
                    reply = WorkerError("Its process died. If memory ran out, lower --jobs.")
                feed(slot)
                yield number, reply
    finally:
        for pool in pools:
            pool.shutdown(kill_workers=True)


def device_of(slot: int, wanted: str | None) -> str | None:
    """The GPUs in turn, unless one was named."""
    gpus = torch.cuda.device_count()
    return f"cuda:{slot % gpus}" if gpus and wanted in (None, "cuda") else wanted


def _pool() -> ProcessPoolExecutor:
    # Several live progress bars would overwrite each other, so workers log lines.
    environment = SHARING | {"TTY_COMPATIBLE": "0"}
    environment["LOKY_MAX_MEMORY_LEAK_SIZE"] = str(2**60)  # it would take mapped caches for a leak
    return ProcessPoolExecutor(
        1, initializer=start_worker, initargs=(os.getpid(),), env=environment
    )
