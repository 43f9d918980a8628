"""Carrying runs out."""

import random
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import torch

from openbench.api.record import Record
from openbench.errors import UsageError, one_line
from openbench.progress import notify
from openbench.registry.plugins import registry
from openbench.runs.picking import Picking
from openbench.runs.planning import Run, describe_runs, plan
from openbench.runs.provenance import provenance
from openbench.runs.records import Results, read_record, save_record
from openbench.runs.request import Request, listed, parse_seeds
from openbench.storage.files import require_space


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
    **more_options: Any,
) -> Results:
    """Run every method on every benchmark with every seed, as `openbench run` does.

    Further keywords are options too: `split="first-half"`, `batch=200`, `epochs=10`. Finished
    runs are reused unless `force` is set. A mistake raises `openbench.UsageError` before any long
    work. Call `to_frame()` on the result for a pandas frame.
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
    return carry_out(request, force)


def carry_out(request: Request, force: bool) -> Results:
    if not request.pick:
        return _run_all(plan(request), force)
    picking = Picking(request)
    return _run_all(picking.chosen(_run_all(picking.trials, force)), force)


def first_runs(request: Request) -> list[Run]:
    """Those that are known beforehand: with options to pick, the trials."""
    return Picking(request).trials if request.pick else plan(request)


def _run_all(runs: list[Run], force: bool) -> Results:
    """Empties `runs` as it goes, so that finished methods do not pile up in memory."""
    results, names = Results(), describe_runs(runs)
    for number, name in enumerate(names, 1):
        planned = runs.pop(0)
        record = None if force else finished(planned)
        notify(f"[{number}/{len(names)}] {name}{': finished already' if record else ''}")
        results.append(record or execute(planned))
    return results


def finished(planned: Run) -> Record | None:
    try:
        return read_record(planned.path)
    except UsageError:
        return None


def execute(planned: Run) -> Record:
    trial, stopwatch = planned.trial, planned.stopwatch
    require_space(planned.path.parent, 1, "a run")
    names = {key: planned.identity[key] for key in ("method", "benchmark", "seed")}
    machine = provenance(trial.device)
    _announce("openbench_run_started", **names)
    random.seed(trial.seed)
    np.random.seed(trial.seed)
    torch.manual_seed(trial.seed)
    with stopwatch.stage("total"):
        outcome = planned.protocol.run(trial)
    record = Record(
        **planned.identity,
        training=outcome.training,
        metrics=planned.protocol.score(outcome.trace),
        curves=planned.protocol.curves(outcome.trace),
        seconds={stage: round(seconds, 3) for stage, seconds in stopwatch.seconds.items()},
        provenance={"finished": datetime.now(UTC).isoformat(timespec="seconds"), **machine},
    )
    save_record(planned.path, record, outcome.trace)
    _announce("openbench_run_finished", record=record, path=planned.path)
    return record


def _announce(event: str, **arguments: Any) -> None:
    for plugin, error in registry().announce(event, **arguments).items():
        reason = one_line(error)
        notify(f"Warning: {plugin} failed ({type(error).__name__}: {reason}). The run is unharmed.")
