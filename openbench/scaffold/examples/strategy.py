from dataclasses import dataclass

import torch
from torch import Tensor

from openbench.api import Round, Strategy, class_means, option


@dataclass
class Example(Strategy):
    """Draws at random, preferring items that are far from every class mean."""

    power: float = option(
        8.0, "Of the distance. With 0, all are as likely.", at_least=0, at_most=20
    )

    def select(self, state: Round, count: int) -> Tensor:
        """The ids of `count` distinct unlabelled items, the most promising first."""
        features = state.features(state.pool)
        means = class_means(features[state.known.ids], state.known.labels)
        distances = torch.cdist(features[state.unlabelled], means).amin(dim=1).double()
        return state.unlabelled[torch.multinomial((distances + 1e-9) ** self.power, count)]
