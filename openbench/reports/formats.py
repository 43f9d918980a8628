"""Leaderboards and fresh results, laid out."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any

from openbench.api.record import Record
from openbench.reports.columns import layout_of
from openbench.reports.leaderboard import Board
from openbench.reports.tables import TextTable
from openbench.runs.names import distinct_names, shown

RIVAL = "new_classes by "


def results_tables(records: Sequence[Record]) -> list[TextTable]:
    """A table for each kind of result, and one for each analysis that was asked for."""
    runs = list(zip(distinct_names([vars(r) for r in records]), records, strict=True))
    tables = []
    for layout in dict.fromkeys(layout_of(record.metrics) for record in records):
        rows = [
            [
                name,
                r.benchmark,
                str(r.seed),
                *layout.cells(r.metrics | {"seconds": r.seconds["total"]}, {}),
            ]
            for name, r in runs
            if layout_of(r.metrics) is layout
        ]
        tables.append(
            TextTable(["Method", "Benchmark", "Seed", *layout.headings], rows, numbers_from=2)
        )
    for name, record in runs:
        title = f"{name} on {record.benchmark}, seed {record.seed}"
        if "share" in record.curves:
            tables.append(_by_share(record.curves, title))
        if any(curve.startswith(RIVAL) for curve in record.curves):
            tables.append(_rivals(record.curves, title))
    return tables


def board_tables(boards: Sequence[Board]) -> list[TextTable]:
    tables = []
    for board, title in zip(boards, board_titles(boards), strict=True):
        layout = layout_of(board.rows[0].mean)
        rows = [
            [row.method, row.training, str(len(row.seeds)), *layout.cells(row.mean, row.deviation)]
            for row in board.rows
        ]
        if "random_labels_90" in (mean := board.rows[0].mean):
            chance = {k.removeprefix("random_"): v for k, v in mean.items() if "random_" in k}
            truthful = board.setting.get("oracle") == "which-class"
            name = "(chance, computed)" if truthful else "(chance, with true answers)"
            rows.append([name, "", "", *layout.cells(chance, {})])
        tables.append(TextTable(["Method", "Trained", "Seeds", *layout.headings], rows, title, 2))
    return tables


def board_titles(boards: Sequence[Board]) -> list[str]:
    """Boards that would share a title are told apart by the rest of their settings."""
    titles = []
    for board in boards:
        title = _title(board)
        twins = [other.setting for other in boards if _title(other) == title]
        differing = [k for k, v in board.setting.items() if any(t.get(k) != v for t in twins)]
        titles.append(title + "".join(f", {k} {shown(board.setting[k])}" for k in differing))
    return titles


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
    if "shares" in setting:
        parts.append(f"single step at {', '.join(f'{s:g}' for s in setting['shares'])}%")
    if "batch" in setting:
        parts.append(f"batches of {setting['batch']}")
    if setting.get("rounds", "all") != "all":
        parts.append(f"{setting['rounds']} rounds")
    parts.append(str(setting.get("encoder")))
    if setting.get("pretraining"):
        parts.append(f"{setting['pretraining']} weights")
    if setting.get("oracle") and setting.get("budget") is not None:
        parts.append(f"{setting['oracle']} oracle with {setting['budget']} questions")
    elif setting.get("oracle") not in (None, "which-class"):
        parts.append(f"{setting['oracle']} oracle")
    return f"{board.benchmark}: {', '.join(parts)}"


def _by_share(curves: Mapping[str, Sequence[float | None]], title: str) -> TextTable:
    layout = layout_of(curves)
    rows = [
        [f"{share:g}%", *layout.cells({name: v[i] for name, v in curves.items()}, {})[:-1]]
        for i, share in enumerate(curves["share"])
    ]
    return TextTable(["Labelled", *layout.headings[:-1]], rows, title, numbers_from=0)


def _rivals(curves: Mapping[str, Sequence[float | None]], title: str) -> TextTable:
    """A rival may count one class in many rounds, since only the method's picks are labelled."""
    names = ["new_classes", *(name for name in curves if name.startswith(RIVAL))]
    columns = [[value or 0 for value in curves[name][1:]] for name in names]
    rows = [
        [str(n), *(f"{v:g}" for v in row)] for n, row in enumerate(zip(*columns, strict=True), 2)
    ]
    rows.append(["Sum", *(f"{sum(column):g}" for column in columns)])
    header = ["Round", "Found", *(name.removeprefix(RIVAL) for name in names[1:])]
    return TextTable(header, rows, f"{title}: new classes in each rival's batch", numbers_from=0)


def _inert(value: Any) -> Any:
    """Keep a spreadsheet from running a name as a formula."""
    formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if formula else value
