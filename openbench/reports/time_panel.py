"""What each method scores for the time that it takes."""

from collections.abc import Sequence
from math import nan
from typing import Any

from openbench.reports.columns import Layout
from openbench.reports.leaderboard import Row

LEAST_SECONDS = 0.01  # a logarithmic axis has no zero


def draw(axes: Any, layout: Layout, rows: Sequence[Row], colours: Any) -> None:
    metric = next((name for name in layout.ranking if name in rows[0].mean), "")
    seconds = [max(row.mean["seconds"], LEAST_SECONDS) for row in rows]
    for row, spent, colour in zip(rows, seconds, colours, strict=False):
        score, spread = row.mean.get(metric, nan), row.deviation.get(metric)
        axes.errorbar(spent, score, spread, fmt="o", color=colour, markersize=5, elinewidth=0.8)
    heading = next((c.heading for c in layout.columns if c.metric == metric), metric)
    axes.set(xscale="log", xlabel="Seconds, on cached embeddings", ylabel=heading)
    axes.set_xlim(min(seconds) / 3.2, max(seconds) * 3.2)  # wide enough to hold a power of ten
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")
