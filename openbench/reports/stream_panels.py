"""Accuracy, clusters and questions along a stream."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from openbench.api.record import Record
from openbench.reports.leaderboard import Board

PANELS = {"all": "All, so far (%)", "clusters": "Clusters", "queries": "Questions asked"}


def count(board: Board, rows: list[list[Record]]) -> int:
    counted = all("queries" in run.curves for runs in rows for run in runs)
    return 3 if board.setting.get("oracle") and counted else 2


def draw(row_of_axes: Any, board: Board, rows: list[list[Record]], colours: Any) -> None:
    panels = dict(zip(PANELS, row_of_axes, strict=False))
    items = rows[0][0].curves["items"]
    for name, axes in panels.items():
        axes.set(xlabel="Images streamed", ylabel=PANELS[name])
        for runs, colour in zip(rows, colours, strict=False):
            axes.plot(items, _mean(runs, name), color=colour, linewidth=1.3)
            if name == "queries" and "buffer" in runs[0].curves:
                axes.plot(items, _mean(runs, "buffer"), ":", color=colour)
    panels["clusters"].plot(
        items, _mean(rows[0], "classes"), "k--", linewidth=1, label="True classes"
    )
    panels["clusters"].legend(frameon=False)
    for name in list(panels)[1:]:
        panels[name].set_ylim(0, max(panels[name].get_ylim()[1], 1) * 1.05)
        panels[name].locator_params("y", integer=True)
    if "queries" in panels and any("buffer" in runs[0].curves for runs in rows):
        panels["queries"].plot([], [], "k:", label="Confusion buffer")
        panels["queries"].legend(frameon=False)


def _mean(runs: list[Record], name: str) -> NDArray[np.float64]:
    return np.array([run.curves[name] for run in runs], dtype=float).mean(axis=0)
