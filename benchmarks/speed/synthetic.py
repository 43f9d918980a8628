"""Made-up labels and features, at the sizes of real ones."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from timing import Job

WIDTH, RANK = 2048, 128


def listed_labels(file: Path) -> NDArray[np.int64]:
    return np.loadtxt(file, dtype=np.int64, usecols=1)


def power_law_labels(items: int, classes: int) -> NDArray[np.int64]:
    """Every class has at least two items."""
    shares = 1 / np.arange(10, classes + 10)
    rest = np.random.default_rng(0).choice(classes, items - 2 * classes, p=shares / shares.sum())
    return np.concatenate([np.arange(classes).repeat(2), rest])


def features_of(labels: NDArray[np.int64], apart: float, width: int = WIDTH) -> NDArray[np.float32]:
    """Non-negative and correlated, as a ResNet's are. Class means lie `apart` deviations out."""
    random = np.random.default_rng(0)
    codes = apart * random.standard_normal((labels.max() + 1, RANK), np.float32)[labels]
    codes += random.standard_normal(codes.shape, np.float32)
    features = codes @ (random.standard_normal((RANK, width), np.float32) / (2 * RANK**0.5))
    for rows in np.array_split(features, 64):
        rows += 0.2 * random.standard_normal(rows.shape, np.float32)
    return features.clip(min=0, out=features)


def even_labels(items: int, classes: int) -> NDArray[np.int64]:
    return np.random.default_rng(0).permutation(items) % classes


def writer(file: Path, labels: NDArray[np.int64], apart: float, width: int = WIDTH) -> Job:
    """To be run in another process, since a child's peak memory starts from its parent's."""
    return lambda: np.savez(file, features=features_of(labels, apart, width), labels=labels)
