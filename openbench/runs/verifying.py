"""Whether a record follows from its own content."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from openbench.api.record import Record
from openbench.errors import UsageError, abridged, one_line
from openbench.registry.lookup import lookup
from openbench.registry.plugins import registry
from openbench.runs.records import read_record, read_trace, run_id

METRIC_TOLERANCE = 1e-6
CURVE_TOLERANCE = 2e-3  # their points are rounded to three decimals


def verified(path: Path) -> Record:
    """The record, if its id fits its settings and its trace gives its metrics and curves."""
    record = read_record(path)
    if fault := _fault(record, path):
        raise UsageError(f"{path}: {fault}")
    return record


def _fault(record: Record, path: Path) -> str | None:
    if record.id != run_id(vars(record)):
        return "its id does not follow from its method, seed, setting and options."
    chosen = record.options.get("learner", {}) | record.options["method"]
    if not record.changed.items() <= chosen.items():
        return "its changed options are not among its options."
    name = str(record.setting.get("protocol"))
    # Only a registered name: a record must not be able to name a file of code to run.
    if name not in {component.name for component in registry().of_kind("protocol")}:
        return f"its protocol {name} is not installed, so it cannot be scored again."
    protocol: Any = lookup("protocol", name).cls
    if (version := record.setting.get("version")) != protocol.version:
        return f"it is of version {version} of {name}, which is now at {protocol.version}."
    trace = read_trace(path)
    try:
        metrics, curves = protocol.score(trace), protocol.curves(trace)
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        return f"its trace cannot be scored ({type(error).__name__}: {one_line(error)})."
    if wrong := _unequal(record.metrics, metrics, METRIC_TOLERANCE):
        said = [f"{k} is {metrics.get(k)}, not {record.metrics.get(k)}" for k in wrong]
        return f"by its trace, {abridged(said, 3)}."
    if (record.format > 1 or record.curves) and (
        wrong := _unequal(record.curves, curves, CURVE_TOLERANCE)
    ):
        return f"its trace gives other curves for {abridged(wrong)}."
    return None


def _unequal(ours: Mapping[str, Any], theirs: Mapping[str, Any], tolerance: float) -> list[str]:
    def close(a: Any, b: Any) -> bool:
        if isinstance(a, list) and isinstance(b, list):
            return len(a) == len(b) and all(map(close, a, b))
        return a is b if None in (a, b) else math.isclose(a, b, abs_tol=tolerance)

    shared = ours.keys() & theirs.keys()
    return [k for k in {**ours, **theirs} if k not in shared or not close(ours[k], theirs[k])]
