"""Freeing what finished runs have left in reference cycles."""

import gc
from time import monotonic

EVERY_SECONDS = 5


class Sweeper:
    """Python's collector counts objects, so a few large tensors never set it off. A full collection
    takes longer than a small run, so not every run gets one.
    """

    def __init__(self) -> None:
        self._last = monotonic()

    def __call__(self) -> None:
        if monotonic() - self._last > EVERY_SECONDS:
            gc.collect()
            self._last = monotonic()


sweep = Sweeper()
