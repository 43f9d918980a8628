"""Carrying out a request: all of its runs, here or in other processes, whichever of them fail."""

import traceback
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from openbench.api.record import Record
from openbench.errors import UsageError
from openbench.progress import notify
from openbench.runs.execution import announce, execute, finished
from openbench.runs.parallel import finished_on_cluster, in_parallel
from openbench.runs.parallel.worker import WorkerError
from openbench.runs.picking import Picking
from openbench.runs.planning import Run, describe_runs, plan
from openbench.runs.records import Results, record_path
from openbench.runs.request import Request, Spread, listed, parse_seeds


def run(
    methods: str | type | Iterable[str | type],
    benchmarks: str | Path | Iterable[str | Path],
    *,
    seeds: int | str | Iterable[int] = 0,
    options: Mapping[str, Any] | None = None,
    sweep: Mapping[str, Sequence[Any]] | None = None,
    pick: str | Iterable[str] | Mapping[str, Sequence[Any]] = (),
    data: str | Path | None = None,
    encoder: str | None = None,
    device: str | None = None,
    protocol: str | None = None,
    oracle: str | None = None,
    force: bool = False,
    jobs: int = 1,
    shard: str | None = None,
    scheduler: str | None = None,
    **more_options: Any,
) -> Results:
    """Run every method on every benchmark with every seed, as `openbench run` does.

    Further keywords are options too: `split="first-half"`, `batch=200`, `epochs=10`. Finished
    runs are reused unless `force` is set. A mistake raises `openbench.UsageError` before any long
    work. A run's exception is raised once the other runs are saved. Call `to_frame()` on the result
    for a pandas frame.
    """
    request = Request(
        methods=listed(methods),
        benchmarks=listed(benchmarks),
        seeds=parse_seeds(seeds),
        options={**(options or {}), **more_options},
        sweep={name: listed(values) for name, values in (sweep or {}).items()},
        pick={
            name: listed(pick[name]) if isinstance(pick, Mapping) else [] for name in listed(pick)
        },
        data=Path(data).expanduser() if data else None,
        encoder=encoder,
        device=device,
        protocol=protocol,
        oracle=oracle,
    )
    report = carry_out(request, Spread(jobs, shard, scheduler), force)
    report.raise_failure()
    return report.results


@dataclass
class Report:
    results: Results = field(default_factory=Results)
    failed: list[str] = field(default_factory=list)  # the runs' names
    errors: dict[str, Exception] = field(default_factory=dict)  # one for each message

    def raise_failure(self) -> None:
        """Raise the first exception, or else the first mistake, after showing any others."""
        if not self.failed:
            return
        first, *others = sorted(self.errors.values(), key=lambda e: isinstance(e, UsageError))
        for error in others:
            mistake = isinstance(error, UsageError)
            notify(f"Error: {error}" if mistake else "".join(traceback.format_exception(error)))
        if self.results:
            notify(
                f"{len(self.failed)} of {len(self.failed) + len(self.results)} runs failed: "
                f"{'; '.join(self.failed)}. The others are saved, and will not be run again."
            )
        raise first


def carry_out(request: Request, spread: Spread, force: bool) -> Report:
    if not request.pick:
        return _run_all(first_runs(request, spread), request.device, spread, force)
    picking = Picking(_as_planned(request, spread))
    trials = picking.trials
    trials.sort(key=set(_shard(trials, spread)).__contains__, reverse=True)  # its own share first
    ids = [trial.identity["id"] for trial in trials]
    report = _run_all(trials, request.device, spread, force)
    if report.failed:
        return replace(report, results=Results())
    runs = picking.chosen(dict(zip(ids, report.results, strict=True)))
    return _run_all(_shard(runs, spread), request.device, spread, force)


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


def _run_all(runs: list[Run], device: str | None, spread: Spread, force: bool) -> Report:
    """Empties `runs`, so that finished methods do not pile up in memory."""
    report, names = Report(), describe_runs(runs)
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
    outcomes = in_parallel(waiting, device, spread, force) if elsewhere else in_series()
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
