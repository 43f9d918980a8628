"""Checks of a benchmark. A docstring says what was being tried when an exception came."""

from pkgutil import resolve_name

import numpy as np

from openbench.api.benchmark import Dataset
from openbench.data.benchmarks import load_benchmark
from openbench.data.checking import check_images
from openbench.data.definitions import definition
from openbench.data.descriptions import described_classes
from openbench.data.locations import is_here
from openbench.testing.expectations import Skipped, expect


def declaration(name: str) -> None:
    """Its TOML file was read. It needs a summary and a reader, and takes only the manual's keys."""
    found = definition(name)
    expect(callable(resolve_name(found.reader)), "Name a function as the reader: module:function.")
    if found.descriptions:
        described_classes(found.descriptions)


def shape(name: str) -> None:
    """Its reader was called, and must return a Dataset."""
    data = _dataset(name)
    labels, classes = np.asarray(data.labels), range(len(data.class_names))
    count = len(data.images if data.features is None else data.features)
    expect(labels.shape == (count,), "Give one label for each image or row of features.")
    known = [label for ids in definition(name).splits.values() for label in ids]
    expect(
        labels.dtype.kind in "iu" and set(labels.tolist()) <= set(classes),
        "Labels must be positions in class_names, from 0.",
    )
    expect(set(known) <= set(classes), "A split names a class that the data does not have.")


def finiteness(name: str) -> None:
    """Its images were decoded, or its features read."""
    data = _dataset(name)
    check_images(data.images)
    expect(data.features is None or np.isfinite(data.features).all(), "A feature is not finite.")


def seeding(name: str) -> None:
    """Its reader was called twice."""
    remedy = "Two readings differ. Sort what a folder lists, and give any draw a fixed seed."
    expect(_dataset(name).digest == _dataset(name).digest, remedy)


CHECKS = (declaration, shape, finiteness, seeding)


def _dataset(name: str) -> Dataset:
    if not is_here(found := definition(name)):
        raise Skipped(f"Its data is not here: openbench data get {name}")
    return load_benchmark(found).dataset
