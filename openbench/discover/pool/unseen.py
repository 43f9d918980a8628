"""The share of a pool that belongs to classes which nobody has found, from a random sample.

Chosen labels cannot tell it: a strategy seeks out rare classes, so that they are far more common
among its picks than in the pool.
"""

from collections import Counter
from collections.abc import Hashable, Sequence, Set
from dataclasses import dataclass

from scipy.special import betaincinv

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Unseen:
    sample: int
    new: int  # images of the sample that were the first of their class
    unsure: int
    share: float  # of all the images, once the sample was labelled
    at_most: float


def estimate_unseen(
    sample: Sequence[Hashable | None], known: Set[Hashable], unanswered: float
) -> Unseen:
    """`sample` holds the classes, or None where the person was unsure, of images drawn from those
    without an answer. Those were a share `unanswered` of the pool, and `known` had been found.

    The share is Good and Turing's: the new classes that the sample holds exactly once. The bound
    is Clopper and Pearson's for the chance that a draw is the first of its class. That chance only
    falls from draw to draw, so a bound on its mean holds for the end, and for any later time.
    """
    sizes = Counter(label for label in sample if label is not None and label not in known)
    size, unsure = len(sample), sum(label is None for label in sample)
    misses = len(sizes) + unsure  # an unsure image may be of a new class
    bound = 1 if misses == size else float(betaincinv(misses + 1, size - misses, CONFIDENCE))
    alone = sum(count == 1 for count in sizes.values())
    return Unseen(size, len(sizes), unsure, unanswered * alone / size, unanswered * bound)
