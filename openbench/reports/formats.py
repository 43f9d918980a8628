"""Leaderboards and fresh results, laid out."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any

from openbench.api.record import Record
from openbench.reports.leaderboard import Board
from openbench.reports.tables import TextTable
from openbench.runs.names import distinct_names

# The metrics that tables show, with their decimals.
SHOWN = {"all": 1, "old": 1, "new": 1, "clusters": 0, "queries": 0, "seconds": 0}
HEADINGS = [name.capitalize() for name in SHOWN]


def results_table(records: Sequence[Record]) -> TextTable:
    rows = [
        [name, r.benchmark, str(r.seed), *_cells(r.metrics | {"seconds": r.seconds["total"]}, {})]
        for name, r in zip(distinct_names([vars(r) for r in records]), records, strict=True)
    ]
    return TextTable(["Method", "Benchmark", "Seed", *HEADINGS], rows, numbers_from=2)


def board_tables(boards: Sequence[Board]) -> list[TextTable]:
    """Boards that would share a title are told apart by the rest of their settings."""
    tables = []
    for board in boards:
        title = _title(board)
        twins = [other.setting for other in boards if _title(other) == title]
        differing = [k for k, v in board.setting.items() if any(t.get(k) != v for t in twins)]
        title += "".join(f", {key} {str(board.setting[key])[:8]}" for key in differing)
        rows = [
            [row.method, row.training, str(len(row.seeds)), *_cells(row.mean, row.deviation)]
            for row in board.rows
        ]
        tables.append(TextTable(["Method", "Trained", "Seeds", *HEADINGS], rows, title, 2))
    return tables


def boards_csv(boards: Sequence[Board]) -> str:
    rows: list[dict[str, Any]] = [
        {"benchmark": board.benchmark, "method": row.method, "training": row.training}
        | {"seeds": len(row.seeds), **row.mean}
        | {f"{name}_deviation": value for name, value in row.deviation.items()}
        | board.setting
        for board in boards
        for row in board.rows
    ]
    text = io.StringIO()
    columns = list(dict.fromkeys(column for row in rows for column in row))
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows({column: _inert(value) for column, value in row.items()} for row in rows)
    return text.getvalue()


def _title(board: Board) -> str:
    setting = board.setting
    parts = [f"{setting[key]} {key}" for key in ("split", "order") if key in setting]
    parts.append(str(setting.get("encoder")))
    if setting.get("oracle"):
        parts.append(f"{setting['oracle']} oracle with {setting.get('budget')} questions")
    return f"{board.benchmark}: {', '.join(parts)}"


def _cells(mean: Mapping[str, float | None], deviation: Mapping[str, float]) -> list[str]:
    cells = []
    for name, decimals in SHOWN.items():
        spread = f" ± {deviation[name]:.1f}" if decimals and name in deviation else ""
        cells.append("–" if mean.get(name) is None else f"{mean[name]:.{decimals}f}{spread}")
    return cells


def _inert(value: Any) -> Any:
    """Keep a spreadsheet from running a name as a formula."""
    formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if formula else value
