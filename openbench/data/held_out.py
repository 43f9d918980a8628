"""The test, validation and open sets that go with a pool."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from openbench.api.benchmark import Dataset
from openbench.data.long_tails import Rows, after_the_first_three
from openbench.data.paths import read_path
from openbench.data.tables import folded
from openbench.errors import UsageError, abridged
from openbench.progress import notify

Source = Literal["own"] | Path | None  # the benchmark's, if it has one; a path; or none at all


def held_out(pool: Dataset, name: Literal["test", "open"], source: Source) -> Dataset | None:
    """A test set's labels are the pool's class ids, or -1 for a class that the pool lacks."""
    if not isinstance(source, Path):
        return pool.held_out[name]() if source and name in pool.held_out else None
    if not source.exists():
        raise UsageError(f"There is no file or folder at {source}, given as the {name} set.")
    dataset = read_path(source.absolute(), labelled=name == "test")
    if _kind(dataset) != _kind(pool):
        raise UsageError(
            f"The pool holds {_kind(pool)}, but {source} holds {_kind(dataset)}. Give both alike."
        )
    if name == "open":
        return dataset
    ids = {folded(class_name): number for number, class_name in enumerate(pool.class_names)}
    strangers = [class_name for class_name in dataset.class_names if folded(class_name) not in ids]
    if len(strangers) == len(dataset.class_names):
        raise UsageError(f"No class of {source} is named like one of the pool's. Name them alike.")
    if strangers:
        notify(f"Counted as errors, since the pool has no such class: {abridged(strangers, 3)}")
    labels = np.array([ids.get(folded(n), -1) for n in dataset.class_names])[dataset.labels]
    return replace(dataset, labels=labels, class_names=pool.class_names)


def pool_and_validation(dataset: Dataset) -> tuple[Rows, Dataset]:
    """The rows left to label, and the benchmark's validation set or else one cut from the pool."""
    if "validation" in dataset.held_out:
        return np.arange(len(dataset.labels)), dataset.held_out["validation"]()
    taken = after_the_first_three(dataset.labels, most=3)
    if not taken.any():
        raise UsageError("No class has an item to spare for validation. Use -o validation=k-fold.")
    return np.flatnonzero(~taken), dataset.subset(np.flatnonzero(taken))


def _kind(dataset: Dataset) -> str:
    return "images" if dataset.features is None else f"{dataset.features.shape[1]:,} features a row"
