"""Whoever answers an active method's questions."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from openbench.api.options import option


@dataclass
class Oracle(ABC):
    """Answers within a budget, and counts. A subclass supplies the answers."""

    budget: int | None = option(
        None, "Questions allowed in all; by default three for each known class.", at_least=0
    )

    def allowance(self, known_classes: int) -> int:
        return 3 * known_classes if self.budget is None else self.budget

    def start(self, truth: Callable[[int], int], known_classes: int, seed: int) -> None:
        """Called by the protocol. `truth` gives the class of an item that has already arrived."""
        self._truth = truth
        self._random = Random(seed)
        self.remaining = self.allowance(known_classes)
        self.queries = self.comparisons = 0

    def match(self, item: int, candidates: Sequence[int]) -> int | None:
        """Spend one question: the position of the first candidate of the item's class, if any."""
        if self.remaining <= 0:
            raise RuntimeError("The oracle's budget is spent: check `remaining` before asking.")
        self.remaining -= 1
        self.queries += 1
        for position, candidate in enumerate(candidates):
            self.comparisons += 1
            if self._same(item, candidate):
                return position
        return None

    @abstractmethod
    def _same(self, first: int, second: int) -> bool:
        """Answer one comparison. Methods ask through `match`, which counts."""
