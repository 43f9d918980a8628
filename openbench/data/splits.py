"""Dividing a dataset into a labelled support set and a query stream."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from openbench.api.benchmark import Benchmark
from openbench.errors import UnknownNameError, UsageError

Rows = NDArray[np.int64]


@dataclass(frozen=True)
class Split:
    """All in ascending order. A split never depends on a run's seed."""

    name: str
    known: Rows  # class ids
    support: Rows
    query: Rows


def make_split(benchmark: Benchmark, name: str | None = None, known: int | None = None) -> Split:
    """One of a benchmark's splits, its first by default, or the first `known` classes."""
    labels, classes = benchmark.dataset.labels, len(benchmark.dataset.class_names)
    # NumPy promises never to change the legacy generator, and the papers drew with it.
    halves = np.random.RandomState(0).permutation(classes)[: (classes + 1) // 2]
    splits = benchmark.splits or {"random-half": halves.tolist()}
    if known is not None:
        if name is not None:
            raise UsageError("--known and --split both choose the known classes. Give one.")
        if known >= classes:
            raise UsageError(
                f"--known {known} leaves nothing to discover: {benchmark.name} has {classes} "
                f"classes. Choose at most {classes - 1}."
            )
        name, splits = f"first-{known}", {f"first-{known}": range(known)}
    name = name or next(iter(splits))
    if name not in splits:
        raise UnknownNameError(f"split of {benchmark.name}", name, splits)

    ids = np.intersect1d(splits[name], labels)
    if len(ids) < 2:
        raise UsageError(
            f"Methods need at least two known classes, and this split of {benchmark.name} has "
            f"{len(ids)}. Use data with three classes or more, and --known 2 or more."
        )
    support = (_papers_half if benchmark.splits else _half_of_each)(labels, ids)
    query = np.setdiff1d(np.arange(len(labels)), support)
    return Split(name, np.unique(labels[support]), np.sort(support), query)


def _papers_half(labels: Rows, known: Rows) -> Rows:
    """The published draw: half of all the known classes' images, whatever their class."""
    rows = np.flatnonzero(np.isin(labels, known))
    return rows[np.random.RandomState(0).permutation(len(rows))[: len(rows) // 2]]


def _half_of_each(labels: Rows, known: Rows) -> Rows:
    """Half of each class, rounded up, so that the smallest class still has an image."""
    random = np.random.RandomState(0)
    shuffled = [random.permutation(np.flatnonzero(labels == label)) for label in known]
    return np.concatenate([rows[: (len(rows) + 1) // 2] for rows in shuffled])
