"""Whoever answers an active method's questions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from openbench.api.options import option


@dataclass
class Oracle:
    """Answers within a budget, and counts. A subclass defines `_same`, `_label` or both."""

    budget: int | None = option(
        None,
        "Questions allowed in all; by default three for each known class, or a whole pool.",
        at_least=0,
    )

    @property
    def compares(self) -> bool:
        return type(self)._same is not Oracle._same

    @property
    def names_classes(self) -> bool:
        return type(self)._label is not Oracle._label

    def allowance(self, known_classes: int) -> int:
        return 3 * known_classes if self.budget is None else self.budget

    def start(self, truth: Callable[[int], int], known_classes: int, seed: int) -> None:
        """Called by the protocol. `truth` gives the class of an item that has already arrived."""
        self._truth = truth
        self._random = Random(seed)
        self.remaining = self.allowance(known_classes)
        self.queries = self.comparisons = 0

    def start_pool(self, truth: Callable[[int], int], items: int, seed: int) -> None:
        """As `start`, for a pool of so many items."""
        self.start(truth, 0, seed)
        self.remaining = items if self.budget is None else min(items, self.budget)

    def label(self, item: int) -> int:
        """Spend one question: the item's class."""
        self._spend()
        return self._label(item)

    def match(self, item: int, candidates: Sequence[int]) -> int | None:
        """Spend one question: the position of the first candidate of the item's class, if any."""
        self._spend()
        for position, candidate in enumerate(candidates):
            self.comparisons += 1
            if self._same(item, candidate):
                return position
        return None

    def _spend(self) -> None:
        if self.remaining <= 0:
            raise RuntimeError("The oracle's budget is spent: check `remaining` before asking.")
        self.remaining -= 1
        self.queries += 1

    def _same(self, first: int, second: int) -> bool:
        """Answer one comparison. Methods ask through `match`, which counts."""
        raise NotImplementedError

    def _label(self, item: int) -> int:
        """Name one item's class. Protocols ask through `label`, which counts."""
        raise NotImplementedError
