"""Directed sparsification (Sun and Li, 2022)."""

from dataclasses import dataclass

from torch import Tensor

from openbench.api import Batch, Detector, Labelled, linear, option
from openbench_plugins.acil.detectors.energy import energy
from openbench_plugins.acil.detectors.quantiles import kth_least


@dataclass
class DICE(Detector):
    """The energy under the weights that contribute most: those with a high W · mean feature."""

    drop: float = option(0.7, "The share of the weights set to zero.", at_least=0, at_most=1)

    def fit(self, known: Labelled) -> None:
        contribution = known.head.weight * known.features.mean(dim=0)
        place = int(self.drop * (contribution.numel() - 1))
        self.weight = known.head.weight * (
            contribution > kth_least(contribution.view(1, -1), place)
        )

    def score(self, batch: Batch) -> Tensor:
        return energy(linear(batch.features, self.weight, batch.head.bias))
