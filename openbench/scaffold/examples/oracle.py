from dataclasses import dataclass

from openbench.api import Oracle, option


@dataclass
class Example(Oracle):
    """Names classes truly, but sometimes takes two images of one class for different."""

    miss_rate: float = option(0.1, "The chance of missing a match.", at_least=0, at_most=1)

    def _label(self, item: int) -> int:
        return self._truth(item)

    def _same(self, first: int, second: int) -> bool:
        return self._truth(first) == self._truth(second) and self._random.random() >= self.miss_rate
