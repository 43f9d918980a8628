"""Long-tailed pools cut from balanced data, and the images held out from a pool."""

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int64]


def places_in_class(labels: Rows) -> Rows:
    """For each row, how many earlier rows have its label."""
    order = np.argsort(labels, kind="stable")
    places = np.empty_like(order)
    places[order] = np.arange(len(order)) - np.searchsorted(labels[order], labels[order])
    return places


def exponential_tail(labels: Rows, largest: int, imbalance: float) -> Rows:
    """The first rows of each class, from `largest` down to `imbalance` times fewer."""
    sizes = np.floor(largest * imbalance ** -np.linspace(0, 1, labels.max() + 1) + 1e-9)
    return np.flatnonzero(places_in_class(labels) < sizes[labels])


def after_the_first_three(labels: Rows, most: int) -> NDArray[np.bool_]:
    """Marks up to `most` rows of each class, and leaves it three, as ACIL divides Plantae."""
    places = places_in_class(labels)
    return (places >= 3) & (places < 3 + most)
