"""What `openbench run --dry-run` shows."""

from collections.abc import Sequence
from typing import Any

from openbench.reports.tables import TextTable
from openbench.runs.grid import first_runs, reusable
from openbench.runs.names import distinct_names
from openbench.runs.request import Request, Spread


def plan_entries(request: Request, spread: Spread, force: bool) -> list[dict[str, Any]]:
    """Each run's identity and state, and how many of its image views are not in the cache."""
    entries, uncached = [], {}
    for run in first_runs(request, spread):
        done = not force and reusable(run, spread)
        all_seeds = repr((run.job.benchmark, run.job.method, run.job.given))
        if not done and all_seeds not in uncached:
            uncached[all_seeds] = run.protocol.uncached(run.trial)
        state = {"state": "finished" if done else "to do"}
        entries.append(run.identity | state | {"uncached": None if done else uncached[all_seeds]})
    return entries


def plan_table(entries: Sequence[dict[str, Any]]) -> TextTable:
    rows = [
        [name, entry["benchmark"], str(entry["seed"]), entry["state"], _views(entry["uncached"])]
        for name, entry in zip(distinct_names(entries), entries, strict=True)
    ]
    return TextTable(["Method", "Benchmark", "Seed", "State", "Embeddings"], rows)


def _views(uncached: int | None) -> str:
    if uncached is None:
        return ""
    return f"{uncached:,} views missing" if uncached else "cached"
