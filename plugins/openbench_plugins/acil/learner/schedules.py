"""Learning rates by epoch, counted from 0, as shares of their peaks."""

import math


def head_share(epoch: int) -> float:
    return 0.9 ** (epoch // 5)


def backbone_share(epoch: int, epochs: int) -> float:
    """Nothing while the new outputs settle; then one cosine cycle that peaks at 30% of `epochs`."""
    if epoch == 0:
        return 0.0
    step, peak = epoch - 1, max(0.3 * epochs - 1, 0)
    if step < peak:
        return _cosine(1 / 25, 1, step / peak)
    return _cosine(1, 1 / 25e4, (step - peak) / (epochs - 1 - peak))


def _cosine(start: float, end: float, done: float) -> float:
    return end + (start - end) * (1 + math.cos(math.pi * done)) / 2
