"""Early stopping."""

import math
from dataclasses import dataclass
from typing import Literal

from torch import Tensor, nn

PERFECT = 0.999


@dataclass
class Stopping:
    """Watches one measure for progress, and keeps the weights with the best accuracy."""

    model: nn.Module
    watch: Literal["loss", "accuracy"]
    patience: int

    def __post_init__(self) -> None:
        self._best = self._accuracy = -math.inf
        self._waited = 0
        self._weights: dict[str, Tensor] = {}

    def over(self, loss: float, accuracy: float) -> bool:
        if accuracy > self._accuracy:
            self._accuracy = accuracy
            self._weights = {k: v.clone() for k, v in self.model.state_dict().items()}
        value = accuracy if self.watch == "accuracy" else -loss
        self._waited = 0 if value > self._best else self._waited + 1
        self._best = max(self._best, value)
        return self._waited >= self.patience or accuracy > PERFECT

    def restore(self) -> None:
        if self._weights:
            self.model.load_state_dict(self._weights)
