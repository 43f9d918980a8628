"""A ranking in two bits an item, and the areas under its curves."""

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from openbench.api.detector import highest

Ranking = NDArray[np.bool_]  # (2, items), best first: is it novel, and is it the last of its score?


def ranked(scores: Tensor, novel: NDArray[np.bool_]) -> tuple[NDArray[np.int64], Ranking]:
    order = highest(scores, len(scores)).numpy()
    return order, np.stack([novel[order], np.diff(scores.numpy()[order], append=np.inf) != 0])


def areas(ranking: Ranking | None) -> dict[str, float | None]:
    """AUROC and AUPR in percent, both by trapezoids. Novel items are the positives."""
    if ranking is None or ranking[0].all() or not ranking[0].any():
        return {"auroc": None, "aupr": None}
    novel, last = ranking
    hits, misses = np.cumsum(novel)[last], np.cumsum(~novel)[last]
    # The curve starts level. From a precision of 1, equal scores for all would earn over 50.
    recall, precision = (
        np.append(0, hits / hits[-1]),
        np.pad(hits / (hits + misses), (1, 0), "edge"),
    )
    return {
        "auroc": 100 * float(np.trapezoid(recall, np.append(0, misses / misses[-1]))),
        "aupr": 100 * float(np.trapezoid(precision, recall)),
    }
