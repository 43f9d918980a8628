"""Handing planned runs to workers, and taking their records in."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path

import torch

from openbench.api.record import Record
from openbench.errors import UsageError
from openbench.runs.parallel.cluster import on_cluster
from openbench.runs.parallel.processes import in_processes
from openbench.runs.parallel.worker import Task
from openbench.runs.planning import Run
from openbench.runs.pointers import point
from openbench.runs.records import record_path, save_record
from openbench.runs.request import Spread


def in_parallel(
    runs: Mapping[int, Run], device: str | None, spread: Spread, force: bool
) -> Iterator[tuple[int, Record | Exception, bool]]:
    """As they end: each run's number, its record or error, and whether the record is new."""
    for run in runs.values():
        if (method := type(run.trial.method)).__module__ == "__main__":
            raise UsageError(
                f"Other processes cannot import {method.__name__}. Save it in a file, and name it "
                f"as file.py:{method.__name__}."
            )
    threads = torch.get_num_threads()
    tasks = {
        n: Task(runs[n].job, runs[n].code_and_data, device, force, threads, Path.cwd())
        for n in _seeds_first(runs)
    }
    address = spread.scheduler
    replies = on_cluster(tasks, address) if address else in_processes(tasks, spread.jobs)
    with closing(replies):
        for number, reply in replies:
            if isinstance(reply, Exception):
                yield number, reply, False
                continue
            # A cluster's workers may have another home, and hardware that gives another id.
            path = record_path(vars(reply.record))
            fresh = reply.fresh or not path.exists()
            if address:
                save_record(path, reply.record, reply.trace)
                point(runs[number], path)
            yield number, reply.record, fresh


def _seeds_first(runs: Mapping[int, Run]) -> list[int]:
    """Runs of one seed may share a training, so one would wait if they started together."""
    seen: Counter[tuple[int, int]] = Counter()
    turns = {}
    for number, run in runs.items():
        turns[number] = seen[group := (run.job.benchmark, run.job.seed)]
        seen[group] += 1
    return sorted(runs, key=turns.__getitem__)
