"""Dividing a dataset into a labelled support set and a query stream."""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil

import numpy as np
from numpy.typing import NDArray

from openbench.api.benchmark import Benchmark
from openbench.errors import UnknownNameError, UsageError

Rows = NDArray[np.int64]

VALIDATION = "validation"


@dataclass(frozen=True)
class Split:
    """All in ascending order. A split never depends on a run's seed."""

    name: str
    known: Rows  # class ids
    support: Rows
    query: Rows


def validation_of(name: str | None) -> str:
    """The name of the validation split within a split, or within the default one."""
    return f"{name}-{VALIDATION}" if name else VALIDATION


def parent_of(name: str | None) -> str | None:
    """Undoes `validation_of`, and leaves other names as they are."""
    return None if name in (None, VALIDATION) else str(name).removesuffix(f"-{VALIDATION}")


def make_split(benchmark: Benchmark, name: str | None = None, known: int | None = None) -> Split:
    """One of a benchmark's splits, its first by default, or the first `known` classes."""
    split = _scored(benchmark, parent_of(name), known)
    return split if name == parent_of(name) else _validation(benchmark, split)


def _validation(benchmark: Benchmark, parent: Split) -> Split:
    """The parent's support set alone, with half of its classes hidden.

    The others keep two thirds of their images as support, to stay near the parent's class sizes.
    """
    if len(parent.known) < 3:
        raise UsageError(
            f"Validation hides some known classes and keeps at least two, but this split of "
            f"{benchmark.name} has {len(parent.known)}. Use --known 3 or more."
        )
    labels = benchmark.dataset.labels[parent.support]
    known = np.sort(_random_half(parent.known))
    support = parent.support[np.sort(_share_of_each(labels, known, Fraction(2, 3)))]
    query = np.setdiff1d(parent.support, support)
    return Split(validation_of(parent.name), known, support, query)


def _scored(benchmark: Benchmark, name: str | None, known: int | None) -> Split:
    labels, classes = benchmark.dataset.labels, len(benchmark.dataset.class_names)
    splits = benchmark.splits or {"random-half": _random_half(np.arange(classes)).tolist()}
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
        raise UnknownNameError(f"split of {benchmark.name}", name, [*splits, VALIDATION])

    ids = np.intersect1d(splits[name], labels)
    if len(ids) < 2:
        raise UsageError(
            f"Methods need at least two known classes, and this split of {benchmark.name} has "
            f"{len(ids)}. Use data with three classes or more, and --known 2 or more."
        )
    support = _papers_half(labels, ids) if benchmark.splits else _share_of_each(labels, ids)
    query = np.setdiff1d(np.arange(len(labels)), support)
    return Split(name, np.unique(labels[support]), np.sort(support), query)


def _random_half(classes: Rows) -> Rows:
    # NumPy promises never to change the legacy generator, and the papers drew with it.
    return np.random.RandomState(0).permutation(classes)[: (len(classes) + 1) // 2]


def _papers_half(labels: Rows, known: Rows) -> Rows:
    """The published draw: half of all the known classes' images, whatever their class."""
    rows = np.flatnonzero(np.isin(labels, known))
    return rows[np.random.RandomState(0).permutation(len(rows))[: len(rows) // 2]]


def _share_of_each(labels: Rows, known: Rows, share: Fraction = Fraction(1, 2)) -> Rows:
    """Of each class, rounded up, so that the smallest class still has an image."""
    random = np.random.RandomState(0)
    shuffled = [random.permutation(np.flatnonzero(labels == label)) for label in known]
    return np.concatenate([rows[: ceil(share * len(rows))] for rows in shuffled])
