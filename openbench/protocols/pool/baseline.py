"""What labelling at random, without replacement, finds in a pool. Computed, not simulated."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

Array = NDArray[np.float64]


def random_coverage(sizes: NDArray[np.int64], drawn: int) -> tuple[float, float]:
    """The mean and deviation of the number of classes among `drawn` items."""
    total = int(sizes.sum())

    def missed(size: NDArray[np.int64]) -> Array:
        """C(total − size, drawn) / C(total, drawn)."""
        rest = np.maximum(total - size, drawn)
        log = gammaln(rest + 1) - gammaln(rest - drawn + 1)
        log -= gammaln(total + 1) - gammaln(total - drawn + 1)
        return np.where(total - size >= drawn, np.exp(log), 0)

    distinct, counts = np.unique(sizes, return_counts=True)
    one = missed(distinct)
    pairs = np.outer(counts, counts) - np.diag(counts)
    covariance = missed(distinct[:, None] + distinct) - np.outer(one, one)
    variance = counts @ (one * (1 - one)) + (pairs * covariance).sum()
    return float(len(sizes) - counts @ one), math.sqrt(max(variance, 0))


@lru_cache(maxsize=64)
def random_labels(sizes: tuple[int, ...], classes: int) -> float:
    """The expected position of the label that brings the count of classes to `classes`.

    Give each of the N items a uniform time. A class of n items is then still missing at time t
    with probability (1 − t)ⁿ, independently of the others. The m-th time has the mean m / (N + 1),
    so the answer is (N + 1) ∫ P(too many are missing at t) dt. The integral is taken in log u,
    where t = 1 − exp(−u): there it is smooth, and a plain sum is accurate to many digits.
    """
    total, spare = sum(sizes), len(sizes) - classes
    step = min(0.1, 0.7 / math.sqrt(len(sizes)))
    u = np.exp(np.arange(math.log(1e-6 / total), math.log(40), step))
    distinct, counts = np.unique(sizes, return_counts=True)
    expected = np.exp(-np.outer(u, distinct)) @ counts
    # The probability is 1 or 0 unless about `spare` classes are expected to be missing.
    unreached = (expected > spare).astype(float)
    near = abs(expected - spare) < 8 * math.sqrt(spare) + 30
    missing = np.zeros((spare + 1, near.sum()))  # P(exactly so many are missing)
    missing[0] = 1
    for size in sizes:
        if (chance := np.exp(-size * u[near]))[0] > 1e-15:
            moved = missing * chance
            missing -= moved
            missing[1:] += moved[:-1]
    unreached[near] = 1 - missing.sum(axis=0)
    return float((total + 1) * step * (unreached * u * np.exp(-u)).sum())
