"""Strict-Hungarian accuracy, against a square matrix filled in a loop."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from timing import Job, Row, measure, row


def stream(items: int, clusters: int) -> Any:
    random = np.random.default_rng(0)
    labels = random.integers(200, size=items)
    return labels, np.where(
        random.random(items) < 0.4, labels, random.integers(clusters, size=items)
    )


def literal(items: int, clusters: int) -> Job:
    labels, predictions = stream(items, clusters)

    def matched(part: Any) -> float:
        counts = np.zeros((clusters, clusters), int)
        for label, prediction in zip(labels[part], predictions[part], strict=True):
            counts[prediction, label] += 1
        return 100 * counts[linear_sum_assignment(counts.max() - counts)].sum() / items

    # The strict matching, and the two that the greedy score needs.
    return lambda: [matched(part) for part in (labels >= 0, labels < 100, labels >= 100)]


def ours(items: int, clusters: int) -> Job:
    from openbench.protocols.metrics import stream_metrics

    labels, predictions = stream(items, clusters)
    return lambda: stream_metrics(labels, predictions, labels < 100)


def rows(nothing: None, device: str) -> Iterator[Row]:
    for items, clusters in ((4_500, 500), (100_000, 4_096)):
        (slow, theirs), (fast, mine) = (measure(side, items, clusters) for side in (literal, ours))
        size, agreement = f"{items:,} items", f"All {theirs[0]:.2f} and {mine['all']:.2f}"
        yield row("Scoring", size, "square matrix", slow, fast, agreement)
