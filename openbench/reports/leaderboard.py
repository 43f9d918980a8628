"""Ranking the runs that can be compared."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import dist, inf, isfinite
from statistics import fmean
from typing import Any

from openbench.api.record import Record
from openbench.errors import UnknownNameError
from openbench.registry.plugins import registry
from openbench.reports.columns import Layout, layout_of
from openbench.runs.names import label
from openbench.storage.digests import digest


@dataclass(frozen=True)
class Row:
    """One method with one set of options, over its seeds."""

    method: str
    training: str
    seeds: list[int]
    ids: list[str]  # of the records
    mean: dict[str, float]
    deviation: dict[str, float]  # the sample deviation; empty for one seed


@dataclass(frozen=True)
class Board:
    """Rows under one setting, best first."""

    benchmark: str
    setting: dict[str, Any]
    rows: list[Row]

    @property
    def layout(self) -> Layout:
        return layout_of(self.setting, self.rows[0].mean)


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


def figures(record: Record) -> dict[str, float]:
    """A run's metrics, and the seconds that it takes on cached embeddings with no other cache."""
    spent = record.seconds
    seconds = spent["total"] - spent.get("embed", 0) + spent.get("reused", 0)
    metrics = {k: v for k, v in record.metrics.items() if v is not None and isfinite(v)}
    return metrics | {"seconds": round(seconds, 3)}


def _rows(records: Iterable[Record]) -> list[Row]:
    """Runs of edited code are never averaged with earlier ones. A seed's latest run counts."""
    variants: dict[tuple[str, str], dict[int, Record]] = defaultdict(dict)
    latest = {}
    for record in sorted(records, key=lambda record: record.provenance["finished"]):
        # The encoder's digest varies with the hardware; its weights are part of the setting.
        code = {k: v for k, v in record.digests.items() if k not in ("encoder", "analysis")}
        version = digest(record.options["method"], record.options.get("learner"), code)
        name = label(record.method, record.changed)
        variants[name, version][record.seed], latest[name] = record, version
    versions = Counter(name for name, _ in variants)
    rows = []
    for (name, version), by_seed in variants.items():
        mark = f" @{version[:6]}{' (latest)' * (latest[name] == version)}" * (versions[name] > 1)
        rows.append(_row(name + mark, list(by_seed.values())))
    ranking = layout_of(record.setting, record.metrics).ranking
    return sorted(rows, key=lambda r: ([-r.mean.get(name, -inf) for name in ranking], r.method))


def _row(method: str, records: Sequence[Record]) -> Row:
    """A milestone that one seed missed has no mean: that of the others would flatter the method."""
    values = defaultdict(list)
    for record in records:
        for name, value in figures(record).items():
            values[name].append(value)
    whole = {name: some for name, some in values.items() if len(some) == len(records)}
    count = len(records)
    mean = {name: fmean(some) for name, some in whole.items()}
    deviation = {
        name: dist(some, [mean[name]] * count) / (count - 1) ** 0.5
        for name, some in whole.items()
        if count > 1
    }
    seeds, ids = zip(*sorted((record.seed, record.id) for record in records), strict=True)
    # A seed whose first draw finds every class never trains.
    training = max((record.training for record in records), key=lambda name: name != "frozen")
    return Row(method, training, list(seeds), list(ids), mean, deviation)
