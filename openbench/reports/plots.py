"""A row of panels for each leaderboard."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib import colormaps, rc_context
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from openbench.api.record import Record
from openbench.errors import UsageError
from openbench.reports import coverage_panels, stream_panels, time_panel
from openbench.reports.board_tables import board_titles
from openbench.reports.columns import POOL, STREAM, layout_of
from openbench.reports.leaderboard import Board, leaderboards
from openbench.storage.files import atomic

MOST_BOARDS = 12
MOST_LEGEND_LETTERS = 48
STYLE = {
    "text.parse_math": False,  # names are text even with a $ in them
    "svg.hashsalt": "openbench",  # equal records give equal files
    "font.size": 9,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "0.93",
}
COLOURS = colormaps["tab20"]([*range(0, 20, 2), *range(1, 20, 2)])  # the dark ones first


def has_curves(record: Record) -> bool:
    return bool(record.curves) and layout_of(record.setting, record.metrics) in (POOL, STREAM)


def plot_boards(
    records: Sequence[Record],
    benchmarks: Sequence[str],
    out: Path,
    top: int = len(COLOURS),
    time: bool = False,
    metadata: Mapping[str, str] | None = None,
) -> None:
    """Of each board's best `top` rows, as means over their seeds."""
    drawable = [record for record in records if time or has_curves(record)]
    if not (boards := leaderboards(drawable, benchmarks)):
        raise UsageError("There are no runs with curves. Try `openbench run sync-al digits`.")
    if len(boards) > MOST_BOARDS:
        raise UsageError(
            f"{len(boards)} settings are too many for one picture, which takes {MOST_BOARDS}. "
            "Name a benchmark, or some records with --from."
        )
    by_id = {record.id: record for record in drawable}
    with rc_context(STYLE), atomic(out) as scratch:
        figure = Figure((15 if time else 12, 4.6 * len(boards)), layout="constrained")
        parts = figure.subfigures(len(boards), squeeze=False)[:, 0]
        for part, board, title in zip(parts, boards, board_titles(boards), strict=True):
            _draw(part, board, by_id, top, time)
            part.suptitle(title)
        figure.savefig(scratch, format=out.suffix[1:].lower(), dpi=110, metadata=metadata)


def board_svg(board: Board, by_id: Mapping[str, Record]) -> str:
    """An element for a web page."""
    curved = any(has_curves(by_id[i]) for row in board.rows for i in row.ids)
    with rc_context(STYLE | {"svg.fonttype": "none"}):
        figure, text = Figure((13 if curved else 7, 4.2), layout="constrained"), io.StringIO()
        _draw(figure, board, by_id, len(COLOURS), time=True)
        unsigned = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(text, format="svg", metadata=unsigned)
    return "<svg" + text.getvalue().partition("<svg")[2].rstrip()


def _draw(figure: Any, board: Board, by_id: Mapping[str, Record], top: int, time: bool) -> None:
    rows = board.rows[:top]
    runs = [[by_id[i] for i in row.ids] for row in rows]
    curved = [number for number, some in enumerate(runs) if all(map(has_curves, some))]
    panels = coverage_panels if board.layout is POOL else stream_panels
    drawn = [runs[number] for number in curved]
    count = panels.count(board, drawn) if drawn else 0
    axes = figure.subplots(1, count + time, squeeze=False)[0]
    if drawn:
        panels.draw(axes[:count], board, drawn, COLOURS[curved])
    if time:
        time_panel.draw(axes[-1], board.layout, rows, COLOURS)
    if legend := axes[-1].get_legend():  # the next one would replace it
        axes[-1].add_artist(legend)
    keys = [Line2D([], [], color=colour) for colour in COLOURS[: len(rows)]]
    names = [f" {_shortened(row.method)}" for row in rows]  # a leading _ would hide one
    axes[-1].legend(keys, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=8)


def _shortened(name: str) -> str:
    half = MOST_LEGEND_LETTERS // 2
    return name if len(name) <= MOST_LEGEND_LETTERS else f"{name[:half]}…{name[-half:]}"
