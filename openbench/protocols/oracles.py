"""Oracles that answer from the hidden labels."""

from collections.abc import Callable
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
class WhichClass(Oracle):
    """Names an image's class truly."""

    def _label(self, item: int) -> int:
        return self._truth(item)


@dataclass
class Noisy(SameClass):
    """Says whether two images show the same class, or names an image's class, and errs at random.

    A wrong name is that of another class named earlier. So an error can hide a new class, but
    cannot make one up.
    """

    error_rate: float = option(0.1, "The chance of a wrong answer.", at_least=0, at_most=1)

    def start(self, truth: Callable[[int], int], known_classes: int, seed: int) -> None:
        super().start(truth, known_classes, seed)
        self._named: dict[int, None] = {}

    def _label(self, item: int) -> int:
        answer = self._truth(item)
        if self._random.random() < self.error_rate:
            answer = self._random.choice([c for c in self._named if c != answer] or [answer])
        self._named[answer] = None
        return answer

    def _same(self, first: int, second: int) -> bool:
        return super()._same(first, second) != (self._random.random() < self.error_rate)
