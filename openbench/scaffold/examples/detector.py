from dataclasses import dataclass

import torch
from torch import Tensor

from openbench.api import Batch, Detector, Labelled, class_means, option


@dataclass
class Example(Detector):
    """Distance to the closest class mean."""

    norm: float = option(2.0, "The p of the distance.", at_least=1)

    def fit(self, known: Labelled) -> None:
        self.means = class_means(known.features, known.labels)

    def score(self, batch: Batch) -> Tensor:
        """Higher is more novel. A batch also has latent, logits and probabilities."""
        return torch.cdist(batch.features, self.means, self.norm).amin(dim=1)
