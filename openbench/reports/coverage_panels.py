"""Coverage against effort, after the ACIL paper's Figure 8."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from openbench.api.record import Record
from openbench.reports.leaderboard import Board

MARKERS = {90: "o", 95: "s", 99: "^", 100: "*"}

Array = NDArray[np.float64]


def count(board: Board, rows: list[list[Record]]) -> int:
    return 2


def draw(panels: Any, board: Board, rows: list[list[Record]], colours: Any) -> None:
    longest = max((r for runs in rows for r in runs), key=lambda r: len(r.curves["effort"]))
    effort, chance, spread = (
        np.array(longest.curves[name], dtype=float)
        for name in ("effort", "random_coverage", "random_deviation")
    )
    # Up to where chance finds every class, on average: later rounds would squeeze the early ones.
    labels = np.array(longest.curves["labels"], dtype=float)
    shown = slice(int(np.searchsorted(labels, board.rows[0].mean["random_labels_100"])) + 1)
    effort, chance, spread = effort[shown], chance[shown], spread[shown]
    for axes, zero in zip(panels, (np.zeros_like(chance), chance), strict=True):
        top = np.minimum(chance + spread, 100)
        band = axes.fill_between(effort, chance - spread - zero, top - zero, color="0.88")
        dot = "." if len(effort) == 1 else ""
        (expected,) = axes.plot(effort, chance - zero, "k--", linewidth=1, marker=dot)
        for number, runs in enumerate(rows):
            coverage, colour = _mean_coverage(runs, len(effort)), colours[number]
            style = {"color": colour, "zorder": 3 + len(rows) - number}
            axes.plot(effort, coverage - zero, linewidth=1.3, marker=dot, **style)
            for percent, marker in MARKERS.items():
                if len(reached := np.flatnonzero(coverage >= percent - 1e-6)):
                    span = slice(max(reached[0] - 1, 0), reached[0] + 1)
                    x = np.interp(percent, coverage[span], effort[span])
                    y = np.interp(x, effort, coverage - zero)
                    axes.plot(x, y, marker, markersize=8 if marker == "*" else 4, **style)
        axes.set_xlabel("Effort: share of the pool labelled (%)")
    panels[0].set_ylabel("Classes found (%)")
    panels[1].set_ylabel("Classes found beyond chance (points)")
    keys = [Line2D([], [], color="k", marker=marker, linestyle="") for marker in MARKERS.values()]
    names = ["Chance ± deviation", *(f"{percent}% reached" for percent in MARKERS)]
    panels[0].legend([(band, expected), *keys], names, loc="lower right", frameon=False)


def _mean_coverage(runs: Sequence[Record], rounds: int) -> Array:
    """Runs of one board stop early only when they have found every class."""
    curves = [np.array(run.curves["coverage"][:rounds], dtype=float) for run in runs]
    return np.mean([np.pad(curve, (0, rounds - len(curve)), "edge") for curve in curves], axis=0)
