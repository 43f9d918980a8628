"""Figures from papers. They were measured under other settings, so they are never ranked."""

import tomllib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from openbench.registry.plugins import registry
from openbench.reports.tables import TextTable
from openbench.storage.home import shipped

HEADINGS = {"saving_99": "Saving at 99%", "saving_100": "Saving at 100%"}


@dataclass(frozen=True)
class Published:
    benchmark: str
    method: str
    metrics: dict[str, float]
    setting: str
    source: str
    paper: str


def published(benchmarks: Collection[str] | None) -> list[Published]:
    """For these benchmarks and those that they are variants of, or for all."""
    content = _toml(shipped("leaderboards") / "published.toml")
    files = {c.name: Path(c.target) for c in registry().of_kind("benchmark")}
    bases = {_toml(files[name]).get("variant_of") for name in benchmarks or () if name in files}
    figures = [
        Published(
            benchmark,
            method,
            dict(zip(group["metrics"], values, strict=True)),
            group["setting"],
            f"{group['paper']} paper, {group['place']}",
            content["papers"][group["paper"]],
        )
        for group in content["group"]
        for benchmark, rows in group["figures"].items()
        if benchmarks is None or benchmark in benchmarks or benchmark in bases
        for method, values in rows.items()
    ]
    return sorted(figures, key=lambda f: (f.benchmark, -next(iter(f.metrics.values()))))


def published_tables(figures: Sequence[Published]) -> list[TextTable]:
    tables = []
    for benchmark in dict.fromkeys(figure.benchmark for figure in figures):
        own = [figure for figure in figures if figure.benchmark == benchmark]
        metrics = list(dict.fromkeys(name for figure in own for name in figure.metrics))
        header = [HEADINGS.get(name, name.capitalize()) for name in metrics]
        rows = [
            [f.method, f.setting, f.source, *(_figure(f.metrics.get(name)) for name in metrics)]
            for f in own
        ]
        title = f"{benchmark}: as published, not measured by openbench"
        note = " ".join(sorted({figure.paper for figure in own}))
        tables.append(
            TextTable(["Method", "Setting", "Source", *header], rows, title, 3, note=note)
        )
    return tables


def _figure(value: float | None) -> str:
    return "–" if value is None else str(value)


def _toml(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text("utf-8"))
