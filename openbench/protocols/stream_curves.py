"""How a stream's scores and counts develop."""

from math import isfinite

import numpy as np

from openbench.api.protocol import Curves, Trace
from openbench.protocols.metrics import strict_accuracies

POINTS = 20
GAUGE = "gauge_"  # starts the name of a trace's array of readings


def checkpoints(items: int) -> list[int]:
    """The numbers of items after which a stream is measured. The last is the whole."""
    return sorted({-(-items * point // POINTS) for point in range(1, POINTS + 1)})


def gauges(trace: Trace) -> Curves:
    return {
        name.removeprefix(GAUGE): [v if isfinite(v) else None for v in values.tolist()]
        for name, values in trace.items()
        if name.startswith(GAUGE)
    }


def stream_curves(trace: Trace) -> Curves:
    """Each point scores the stream so far, with a matching of its own."""
    points = []
    for end in checkpoints(len(trace["labels"])):
        labels, predictions, known = (trace[k][:end] for k in ("labels", "predictions", "known"))
        scores = strict_accuracies(labels, predictions, known).items()
        counts = {"clusters": len(np.unique(predictions)), "classes": len(np.unique(labels))}
        points.append({"items": end, **{k: v and round(v, 3) for k, v in scores}, **counts})
    return gauges(trace) | {name: [point[name] for point in points] for name in points[0]}
