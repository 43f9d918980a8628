"""Scoring a labelling: how soon it found the classes, and how that compares with chance."""

import math

import numpy as np
from numpy.typing import NDArray

from openbench.api.protocol import Curves, Trace
from openbench.protocols.pool.baseline import random_coverage, random_labels

MILESTONES = (90, 95, 99, 100)
DIAGNOSTICS = ("test_accuracy", "train_accuracy", "epochs")


def pool_metrics(trace: Trace) -> dict[str, float | None]:
    sizes, ends, firsts = trace["sizes"], trace["ends"], _firsts(trace)
    metrics: dict[str, float | None] = {}
    for percent in MILESTONES:
        needed = -(-percent * len(sizes) // 100)
        chance = round(random_labels(tuple(sizes.tolist()), needed), 1)
        exact = int(firsts[needed - 1]) if needed <= len(firsts) else None
        between = interpolated(ends, _found(trace), percent * len(sizes) / 100)
        metrics |= {
            f"labels_{percent}": exact,
            f"random_labels_{percent}": chance,
            f"saving_{percent}": exact and 100 * (1 - exact / chance),
            f"interpolated_labels_{percent}": between,
            f"interpolated_saving_{percent}": between and 100 * (1 - between / chance),
        }
    return metrics | {
        "classes": len(firsts),
        "coverage": 100 * len(firsts) / len(sizes),
        "labels": int(ends[-1]),
        "effort": float(100 * ends[-1] / sizes.sum()),
        "rounds": len(ends),
        "wrong_labels": int(trace["wrong"].sum()),
        "test_accuracy": _listed(trace["test_accuracy"])[-1],
    }


def pool_curves(trace: Trace) -> Curves:
    """Each has a value for each round, taken once its batch is labelled."""
    sizes, ends, found = trace["sizes"], trace["ends"], _found(trace)
    chance = np.array([random_coverage(sizes, end) for end in ends.tolist()])
    curves = {
        "labels": ends,
        "effort": 100 * ends / sizes.sum(),
        "coverage": 100 * found / len(sizes),
        "new_classes": np.diff(found, prepend=0),
        "random_coverage": 100 * chance[:, 0] / len(sizes),
        "random_deviation": 100 * chance[:, 1] / len(sizes),
        **{name: trace[name] for name in DIAGNOSTICS if not np.isnan(trace[name]).all()},
    }
    rivals = zip(trace["rivals"].tolist(), trace["rival_classes"].T, strict=True)
    curves |= {f"new_classes by {name}": counts for name, counts in rivals}
    return {name: _listed(values) for name, values in curves.items()}


def interpolated(ends: NDArray[np.int64], found: NDArray[np.int64], target: float) -> float | None:
    """Where straight lines between the rounds first reach a count of classes, as in the paper."""
    ends, found = np.append(0, ends), np.append(0, found)
    after = int(np.searchsorted(found, target))
    if after == len(found):
        return None
    return float(np.interp(target, found[after - 1 : after + 1], ends[after - 1 : after + 1]))


def _firsts(trace: Trace) -> NDArray[np.int64]:
    """The position, from 1, of each class's first label."""
    return np.sort(np.unique(trace["labels"], return_index=True)[1]) + 1


def _found(trace: Trace) -> NDArray[np.int64]:
    return np.searchsorted(_firsts(trace), trace["ends"], side="right")


def _listed(values: NDArray[np.generic]) -> list[float | None]:
    return [None if math.isnan(value) else round(value, 3) for value in values.tolist()]
