"""The handwritten digits that come with scikit-learn."""

from dataclasses import replace

import numpy as np
from sklearn.datasets import load_digits

from openbench.api.benchmark import Dataset
from openbench.data.long_tails import exponential_tail, places_in_class

NAMES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def read() -> Dataset:
    digits = load_digits()
    images = (digits.images * 255 / 16).round().astype(np.uint8)
    return Dataset(digits.target.astype(np.int64), NAMES, list(images))


def read_long_tailed() -> Dataset:
    """From 150 zeros down to 3 nines. The 20 images after a digit's 150th are the test set."""
    digits = read()
    places = places_in_class(digits.labels)
    test = digits.subset(np.flatnonzero((places >= 150) & (places < 170)))
    pool = digits.subset(exponential_tail(digits.labels, largest=150, imbalance=50))
    return replace(pool, held_out={"test": lambda: test})
