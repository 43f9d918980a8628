"""The scores of a stream's clustering."""

import numpy as np
from numpy.typing import NDArray

from openbench.api.matching import Ids, best_partners

Mask = NDArray[np.bool_]


def stream_metrics(
    labels: Ids, predictions: Ids, known: Mask, queries: int = 0, comparisons: int = 0
) -> dict[str, float | None]:
    """Accuracies in percent, None where there is nothing to score, and counts.

    `known` marks the items of known classes. For `known_accuracy`, a prediction is right when it
    equals the label.
    """
    greedy = np.zeros_like(known)
    for part in (known, ~known):
        greedy[part] = _matched(labels[part], predictions[part], known[part])
    return {
        **strict_accuracies(labels, predictions, known),
        "greedy_all": _percent(greedy),
        "greedy_old": _percent(greedy[known]),
        "greedy_new": _percent(greedy[~known]),
        "known_accuracy": _percent((predictions == labels)[known]),
        "clusters": len(np.unique(predictions)),
        "queries": queries,
        "comparisons": comparisons,
    }


def strict_accuracies(labels: Ids, predictions: Ids, known: Mask) -> dict[str, float | None]:
    right = _matched(labels, predictions, known)
    return {"all": _percent(right), "old": _percent(right[known]), "new": _percent(right[~known])}


def _matched(labels: Ids, predictions: Ids, known: Mask) -> Mask:
    """Which items are right under the best one-to-one matching of classes to clusters.

    Of equally good matchings, the one best for the known classes is taken, so that Old and New do
    not depend on how the clusters happen to be numbered.
    """
    if not len(labels):
        return known
    classes, clusters = (np.unique(ids, return_inverse=True)[1] for ids in (labels, predictions))
    partner = best_partners(classes, clusters, len(labels) + 1.0 + known, classes.max() + 1)
    return partner[classes] == clusters


def _percent(right: Mask) -> float | None:
    return 100 * int(right.sum()) / len(right) if len(right) else None
