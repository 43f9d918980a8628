"""Ranking the runs that can be compared."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any

from openbench.api.record import Record
from openbench.errors import UnknownNameError
from openbench.registry.plugins import registry
from openbench.runs.names import label
from openbench.storage.digests import digest


@dataclass(frozen=True)
class Row:
    """One method with one set of options, over its seeds."""

    method: str
    training: str
    seeds: list[int]
    mean: dict[str, float]
    deviation: dict[str, float]  # the sample deviation; empty for one seed


@dataclass(frozen=True)
class Board:
    """Rows under one setting, best first."""

    benchmark: str
    setting: dict[str, Any]
    rows: list[Row]


def leaderboards(records: Sequence[Record], benchmarks: Sequence[str] = ()) -> list[Board]:
    """A board for each setting of the named benchmarks, or of all."""
    names = {r.benchmark for r in records} | {c.name for c in registry().of_kind("benchmark")}
    if unknown := [name for name in benchmarks if name not in names]:
        raise UnknownNameError("benchmark", unknown[0], names)
    settings = defaultdict(list)
    for record in records:
        if not benchmarks or record.benchmark in benchmarks:
            settings[record.benchmark, digest(record.setting)].append(record)
    boards = [Board(runs[0].benchmark, runs[0].setting, _rows(runs)) for runs in settings.values()]
    order = ("split", "order", "encoder", "oracle", "budget", "data")
    return sorted(boards, key=lambda b: [b.benchmark, *(str(b.setting.get(k)) for k in order)])


def _rows(records: Iterable[Record]) -> list[Row]:
    """Runs of edited code are never averaged with earlier ones. A seed's latest run counts."""
    variants: dict[tuple[str, str], dict[int, Record]] = defaultdict(dict)
    for record in sorted(records, key=lambda record: record.provenance["finished"]):
        # The encoder's digest varies with the hardware; its weights are part of the setting.
        code = {part: value for part, value in record.digests.items() if part != "encoder"}
        version = digest(record.options["method"], record.training, code)
        variants[label(record.method, record.changed), version][record.seed] = record
    versions = Counter(name for name, _ in variants)
    rows = [
        _row(name if versions[name] == 1 else f"{name} @{version[:6]}", list(by_seed.values()))
        for (name, version), by_seed in variants.items()
    ]
    return sorted(rows, key=lambda row: (-row.mean.get("all", 0), row.method))


def _row(method: str, records: Sequence[Record]) -> Row:
    values = defaultdict(list)
    for record in records:
        for name, value in {**record.metrics, "seconds": record.seconds["total"]}.items():
            if value is not None:
                values[name].append(value)
    mean = {name: fmean(some) for name, some in values.items()}
    deviation = {name: stdev(some) for name, some in values.items() if len(some) > 1}
    return Row(method, records[0].training, sorted(r.seed for r in records), mean, deviation)
