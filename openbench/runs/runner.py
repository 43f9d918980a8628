"""Answering a request, from Python or the command line. Only one that needs a plan loads torch."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from openbench.runs.repeats import Repeat
from openbench.runs.report import Report
from openbench.runs.request import Request, Spread, listed, parse_seeds
from openbench.runs.results import Results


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


def carry_out(request: Request, spread: Spread, force: bool) -> Report:
    repeat = Repeat(request, spread)
    if not force and (results := repeat.recall()):
        return Report(results)

    from openbench.runs.grid import first_runs, pick_and_run, run_all

    if request.pick:
        return pick_and_run(request, spread, force)
    with repeat.planning():
        runs = first_runs(request, spread)
    report = run_all(runs, request.device, spread, force)
    if not report.failed:
        repeat.remember(report.results)
    return report
