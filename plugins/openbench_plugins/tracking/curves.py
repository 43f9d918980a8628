"""A picture of one run's curves, whatever its protocol."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from openbench.api import Record

COLUMNS, MOST_PANELS = 3, 12
ALONG = ("items", "labels", "share")


def curves_figure(record: Record) -> Any:
    curves = {name: np.array(values, dtype=float) for name, values in record.curves.items()}
    along = next(name for name in (*ALONG, *curves) if name in curves)
    steps = curves.pop(along)
    names = [name for name, values in curves.items() if len(values) == len(steps)][:MOST_PANELS]
    rows = max(1, -(-len(names) // COLUMNS))
    figure = Figure((3.6 * COLUMNS, 2.6 * rows))
    # Fixed margins, since an automatic layout would double the time that each run waits.
    margins = {"left": 0.06, "right": 0.98, "top": 1 - 0.14 / rows, "bottom": 0.2 / rows}
    grid = figure.add_gridspec(rows, COLUMNS, hspace=0.6, wspace=0.25, **margins)
    for place, name in enumerate(names):
        axes = figure.add_subplot(grid[place])
        axes.plot(steps, curves[name], marker=".")
        axes.set_title(name, y=1, fontsize=10, parse_math=False)
        axes.set_xlabel(along, parse_math=False)
        axes.locator_params(nbins=4)
    return figure
