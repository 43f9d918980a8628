"""Oracles that answer from the hidden labels."""

from dataclasses import dataclass

from openbench.api.options import option
from openbench.api.oracle import Oracle


@dataclass
class SameClass(Oracle):
    """Says truly whether two images show the same class.

    One question compares an image with a method's candidates, in order, until the first yes.
    """

    def _same(self, first: int, second: int) -> bool:
        return self._truth(first) == self._truth(second)


@dataclass
class Noisy(SameClass):
    """Says whether two images show the same class, and errs at random."""

    error_rate: float = option(0.1, "The chance of a wrong comparison.", at_least=0, at_most=1)

    def _same(self, first: int, second: int) -> bool:
        return super()._same(first, second) != (self._random.random() < self.error_rate)
