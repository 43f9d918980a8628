"""What `openbench run --dry-run` shows."""

from collections.abc import Sequence
from typing import Any

from openbench.reports.tables import TextTable
from openbench.runs.names import distinct_names


def plan_table(entries: Sequence[dict[str, Any]]) -> TextTable:
    rows = [
        [
            name,
            entry["benchmark"],
            str(entry["seed"]),
            entry["state"],
            _embeddings(entry["uncached"]),
        ]
        for name, entry in zip(distinct_names(entries), entries, strict=True)
    ]
    return TextTable(["Method", "Benchmark", "Seed", "State", "Embeddings"], rows)


def _embeddings(uncached: int | None) -> str:
    if uncached is None:
        return ""
    return f"{uncached:,} views missing" if uncached else "cached"
