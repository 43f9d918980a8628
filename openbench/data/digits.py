"""The handwritten digits that come with scikit-learn."""

import numpy as np
from sklearn.datasets import load_digits

from openbench.api.benchmark import Dataset

NAMES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def read() -> Dataset:
    digits = load_digits()
    images = (digits.images * 255 / 16).round().astype(np.uint8)
    return Dataset(digits.target.astype(np.int64), NAMES, list(images))
