"""Carrying out all of a request's runs, here or in other processes, whichever of them fail."""

import traceback
from collections.abc import Iterator
from dataclasses import replace

from openbench.api.record import Record
from openbench.errors import UsageError
from openbench.progress import notify
from openbench.runs.execution import announce, execute, finished
from openbench.runs.names import run_names
from openbench.runs.picking import Picking
from openbench.runs.planning import Run, plan
from openbench.runs.pointers import finished_on_cluster
from openbench.runs.records import record_path
from openbench.runs.report import Report, WorkerError
from openbench.runs.request import Request, Spread
from openbench.runs.results import Results


def pick_and_run(request: Request, spread: Spread, force: bool) -> Report:
    picking = Picking(_as_planned(request, spread))
    trials = picking.trials
    trials.sort(key=set(_shard(trials, spread)).__contains__, reverse=True)  # its own share first
    ids = [trial.identity["id"] for trial in trials]
    report = run_all(trials, request.device, spread, force)
    if report.failed:
        return replace(report, results=Results())
    runs = picking.chosen(dict(zip(ids, report.results, strict=True)))
    return run_all(_shard(runs, spread), request.device, spread, force)


def first_runs(request: Request, spread: Spread) -> list[Run]:
    """Those that are known beforehand: with options to pick, the trials."""
    request = _as_planned(request, spread)
    return Picking(request).trials if request.pick else _shard(plan(request), spread)


def reusable(planned: Run, spread: Spread) -> Record | None:
    return finished(planned) or (finished_on_cluster(planned) if spread.scheduler else None)


def _as_planned(request: Request, spread: Spread) -> Request:
    """A cluster's devices need not exist where the command is typed."""
    return replace(request, device="cpu") if spread.scheduler else request


def _shard(runs: list[Run], spread: Spread) -> list[Run]:
    """The runs of one benchmark and seed may share a training, so they stay together."""
    together = sorted(runs, key=lambda run: (run.job.benchmark, run.job.seed))
    mine = set(together[spread.share(len(runs))])
    return [run for run in runs if run in mine]


def run_all(runs: list[Run], device: str | None, spread: Spread, force: bool) -> Report:
    """Empties `runs`, so that finished methods do not pile up in memory."""
    report, names = Report(), run_names([run.identity for run in runs])
    records: dict[int, Record] = {}
    waiting: dict[int, Run] = {}

    def tell(number: int, state: str = "") -> None:
        notify(f"[{len(records) + len(report.failed) + 1}/{len(names)}] {names[number]}{state}")

    def in_series() -> Iterator[tuple[int, Record | Exception, bool]]:
        for number in list(waiting):
            tell(number)
            try:
                record, fresh = execute(waiting.pop(number), force)
            except Exception as error:
                if waiting:  # the next run may need the memory that its frames hold
                    traceback.clear_frames(error.__traceback__)
                yield number, error, False
            else:
                yield number, record, fresh

    for number in range(len(runs)):
        if record := None if force else reusable(runs[number], spread):
            tell(number, ": finished already")
            records[number] = record
        else:
            waiting[number] = runs[number]
    runs.clear()

    elsewhere = bool(waiting) and (spread.scheduler or min(spread.jobs, len(waiting)) > 1)
    outcomes = in_series()
    if elsewhere:
        from openbench.runs.parallel.dispatch import in_parallel

        outcomes = in_parallel(waiting, device, spread, force)
    for number, outcome, fresh in outcomes:
        if isinstance(outcome, Exception):
            ours = isinstance(outcome, UsageError | WorkerError)
            reason = str(outcome) if ours else f"{type(outcome).__name__}: {outcome}"
            if len(names) > 1:
                tell(number, ": failed. " + reason.partition("\n")[0])
            report.failed.append(names[number])
            report.errors.setdefault(reason, outcome)
            continue
        if elsewhere:
            tell(number, ": finished")
        records[number] = outcome
        if fresh:
            announce("openbench_run_finished", record=outcome, path=record_path(vars(outcome)))
    report.results += (records[number] for number in sorted(records))
    return report
