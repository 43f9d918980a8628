"""Coverage against effort, after the ACIL paper's Figure 8."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from openbench.api.record import Record
from openbench.errors import UsageError
from openbench.reports.formats import board_titles
from openbench.reports.leaderboard import Board, leaderboards
from openbench.storage.files import atomic

MARKERS = {90: "o", 95: "s", 99: "^", 100: "*"}
MOST_BOARDS = 12
# Names are text even with a $ in them, and equal records give equal files.
STYLE = {"text.parse_math": False, "svg.hashsalt": "openbench", "font.size": 9}

Array = NDArray[np.float64]


def plot_coverage(
    records: Sequence[Record], benchmarks: Sequence[str], top: int, out: Path
) -> None:
    """A pair of panels for each pool leaderboard, with its best `top` rows."""
    boards = [b for b in leaderboards(records, benchmarks) if "coverage" in b.rows[0].mean]
    if not boards:
        raise UsageError("There are no pool runs to plot. Try `openbench run margin digits-lt`.")
    if len(boards) > MOST_BOARDS:
        raise UsageError(
            f"{len(boards)} settings are too many for one picture, which takes {MOST_BOARDS}. "
            "Name a benchmark, or some records with --from."
        )
    by_id = {record.id: record for record in records}
    with rc_context(STYLE), atomic(out) as scratch:
        figure = Figure((12, 4.6 * len(boards)), layout="constrained")
        parts = figure.subfigures(len(boards), squeeze=False)[:, 0]
        for part, board, title in zip(parts, boards, board_titles(boards), strict=True):
            part.suptitle(title)
            _draw(part, board, [[by_id[i] for i in row.ids] for row in board.rows[:top]])
        figure.savefig(scratch, format=out.suffix[1:].lower(), dpi=110)


def _draw(figure: Any, board: Board, rows: list[list[Record]]) -> None:
    longest = max((r for runs in rows for r in runs), key=lambda r: len(r.curves["effort"]))
    effort, chance, spread = (
        np.array(longest.curves[name], dtype=float)
        for name in ("effort", "random_coverage", "random_deviation")
    )
    # Up to where chance finds every class, on average: later rounds would squeeze the early ones.
    labels = np.array(longest.curves["labels"], dtype=float)
    shown = slice(int(np.searchsorted(labels, board.rows[0].mean["random_labels_100"])) + 1)
    effort, chance, spread = effort[shown], chance[shown], spread[shown]
    panels = figure.subplots(1, 2)
    colours = colormaps["tab20"]([*range(0, 20, 2), *range(1, 20, 2)])  # the dark ones first
    for axes, zero in zip(panels, (np.zeros_like(chance), chance), strict=True):
        top = np.minimum(chance + spread, 100)
        band = axes.fill_between(effort, chance - spread - zero, top - zero, color="0.88")
        dot = "." if len(effort) == 1 else ""
        (expected,) = axes.plot(effort, chance - zero, "k--", linewidth=1, marker=dot)
        lines = []
        for number, runs in enumerate(rows):
            coverage, colour = _mean_coverage(runs, len(effort)), colours[number % len(colours)]
            style = {"color": colour, "zorder": 3 + len(rows) - number}
            lines += axes.plot(effort, coverage - zero, linewidth=1.3, marker=dot, **style)
            for percent, marker in MARKERS.items():
                if len(reached := np.flatnonzero(coverage >= percent - 1e-6)):
                    span = slice(max(reached[0] - 1, 0), reached[0] + 1)
                    x = np.interp(percent, coverage[span], effort[span])
                    y = np.interp(x, effort, coverage - zero)
                    axes.plot(x, y, marker, markersize=8 if marker == "*" else 4, **style)
        axes.set_xlabel("Effort: share of the pool labelled (%)")
        axes.grid(color="0.93")
        axes.set_axisbelow(True)
    panels[0].set_ylabel("Classes found (%)")
    panels[1].set_ylabel("Classes found beyond chance (points)")
    keys = [Line2D([], [], color="k", marker=marker, linestyle="") for marker in MARKERS.values()]
    names = ["Chance ± deviation", *(f"{percent}% reached" for percent in MARKERS)]
    panels[0].legend([(band, expected), *keys], names, loc="lower right", frameon=False)
    methods = [f" {row.method}" for row in board.rows[: len(rows)]]  # a leading _ would hide one
    panels[1].legend(
        lines, methods, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=8
    )


def _mean_coverage(runs: Sequence[Record], rounds: int) -> Array:
    """Runs of one board stop early only when they have found every class."""
    curves = [np.array(run.curves["coverage"][:rounds], dtype=float) for run in runs]
    return np.mean([np.pad(curve, (0, rounds - len(curve)), "edge") for curve in curves], axis=0)
