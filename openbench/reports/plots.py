"""A row of panels for each leaderboard."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib import colormaps, rc_context
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from openbench.api.record import Record
from openbench.errors import UsageError
from openbench.reports import coverage_panels, stream_panels
from openbench.reports.formats import board_titles
from openbench.reports.leaderboard import leaderboards
from openbench.storage.files import atomic

MOST_BOARDS = 12
STYLE = {
    "text.parse_math": False,  # names are text even with a $ in them
    "svg.hashsalt": "openbench",  # equal records give equal files
    "font.size": 9,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "0.93",
}
COLOURS = colormaps["tab20"]([*range(0, 20, 2), *range(1, 20, 2)])  # the dark ones first


def plot_curves(records: Sequence[Record], benchmarks: Sequence[str], top: int, out: Path) -> None:
    """Of each board's best `top` rows, as means over their seeds."""
    drawable = [r for r in records if r.curves.keys() & {"coverage", "items"}]
    if not (boards := leaderboards(drawable, benchmarks)):
        raise UsageError("There are no runs with curves. Try `openbench run sync-al digits`.")
    if len(boards) > MOST_BOARDS:
        raise UsageError(
            f"{len(boards)} settings are too many for one picture, which takes {MOST_BOARDS}. "
            "Name a benchmark, or some records with --from."
        )
    by_id = {record.id: record for record in drawable}
    with rc_context(STYLE), atomic(out) as scratch:
        figure = Figure((12, 4.6 * len(boards)), layout="constrained")
        parts = figure.subfigures(len(boards), squeeze=False)[:, 0]
        for part, board, title in zip(parts, boards, board_titles(boards), strict=True):
            rows = board.rows[:top]
            panels = coverage_panels if "coverage" in rows[0].mean else stream_panels
            panels.draw(part, board, [[by_id[i] for i in row.ids] for row in rows], COLOURS)
            part.suptitle(title)
            if legend := part.axes[-1].get_legend():  # the next one would replace it
                part.axes[-1].add_artist(legend)
            keys = [Line2D([], [], color=colour) for colour in COLOURS[: len(rows)]]
            names = [f" {row.method}" for row in rows]  # a leading _ would hide one
            part.axes[-1].legend(
                keys, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=8
            )
        figure.savefig(scratch, format=out.suffix[1:].lower(), dpi=110)
