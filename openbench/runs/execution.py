"""One planned run, from its start to its saved record."""

from datetime import UTC, datetime
from typing import Any

from openbench.api.record import Record
from openbench.errors import UsageError, one_line
from openbench.progress import notify
from openbench.protocols.seeding import seed_everything
from openbench.registry.plugins import registry
from openbench.runs.planning import Run
from openbench.runs.provenance import peak_memory, provenance
from openbench.runs.records import read_record, save_record
from openbench.runs.sweeper import sweep
from openbench.storage.files import require_space
from openbench.storage.locks import exclusive


def finished(planned: Run) -> Record | None:
    try:
        return read_record(planned.path)
    except UsageError:
        return None


def execute(planned: Run, force: bool) -> tuple[Record, bool]:
    """The record, and whether it is new: another process may have got there first."""
    require_space(planned.path.parent, 1, "a run")
    with exclusive(planned.identity["id"], "carrying out the same run"):
        record = None if force else finished(planned)
        return record or _perform(planned), not record


def announce(event: str, **arguments: Any) -> None:
    for plugin, error in registry().announce(event, **arguments).items():
        cause = "" if isinstance(error, UsageError) else f"{type(error).__name__}: "
        notify(f"Warning: {plugin} failed, and the run is unharmed. {cause}{one_line(error)}")


def _perform(planned: Run) -> Record:
    sweep()
    trial, stopwatch = planned.trial, planned.stopwatch
    machine = provenance(trial.device)
    names = {key: planned.identity[key] for key in ("method", "benchmark", "seed")}
    announce("openbench_run_started", **names)
    seed_everything(trial.seed)
    with peak_memory(trial.device) as memory, stopwatch.stage("total"):
        try:
            outcome = planned.protocol.run(trial)
        except SystemExit as exit:  # it would end the whole grid, perhaps with status 0
            raise RuntimeError(f"The run called sys.exit({exit.code!r}).") from exit
    seconds = stopwatch.seconds | ({"reused": outcome.reused} if outcome.reused else {})
    now = datetime.now(UTC).isoformat(timespec="seconds")
    record = Record(
        **planned.identity,
        training=outcome.training,
        metrics=planned.protocol.score(outcome.trace),
        curves=planned.protocol.curves(outcome.trace),
        seconds={stage: round(spent, 3) for stage, spent in seconds.items()},
        provenance={"finished": now, **machine, **memory},
    )
    save_record(planned.path, record, outcome.trace)
    return record
