"""Leaderboards in each of their formats."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from openbench.api.record import Record
from openbench.data.tables import csv_text
from openbench.reports.board_tables import board_tables
from openbench.reports.leaderboard import Board, leaderboards
from openbench.reports.published import Published, published, published_tables
from openbench.reports.tables import TextTable


@dataclass(frozen=True)
class Standings:
    """Boards of measured runs, and the published figures to list after them."""

    records: Sequence[Record]
    boards: Sequence[Board]
    figures: Sequence[Published]

    @classmethod
    def of(
        cls, records: Sequence[Record], benchmarks: Sequence[str] = (), only: str | None = None
    ) -> "Standings":
        boards = leaderboards(records, benchmarks)
        if only == "published":
            return cls([], [], published(benchmarks or None))
        shown = benchmarks or {board.benchmark for board in boards}
        return cls(records, boards, [] if only else published(shown))

    def tables(self) -> list[TextTable]:
        return board_tables(self.boards) + published_tables(self.figures)

    def markdown(self) -> str:
        return "\n".join(table.markdown() for table in self.tables())

    def latex(self) -> str:
        needs = "% Needs \\usepackage{booktabs}. With graphicx, a wide table shrinks to the line.\n"
        return needs + "\n".join(table.latex() for table in self.tables())

    def json(self, only: str | None) -> str:
        """Like the CSV, it holds one kind, so that no program takes a paper's figure for ours."""
        entries = self.figures if only == "published" else self.boards
        return json.dumps(entries, indent=2, default=vars) + "\n"

    def csv(self, only: str | None) -> str:
        if only == "published":
            return _csv(
                {k: v for k, v in asdict(f).items() if k != "metrics"} | f.metrics
                for f in self.figures
            )
        return _csv(
            {"benchmark": board.benchmark, "method": row.method, "training": row.training}
            | {"seeds": len(row.seeds), **row.mean}
            | {f"{name}_deviation": value for name, value in row.deviation.items()}
            | {"setting_" * (name in row.mean) + name: v for name, v in board.setting.items()}
            for board in self.boards
            for row in board.rows
        )


def _csv(entries: Iterable[dict[str, Any]]) -> str:
    rows = list(entries)
    columns = list(dict.fromkeys(column for row in rows for column in row))
    return csv_text([columns, *(map(row.get, columns) for row in rows)])
