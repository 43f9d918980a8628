"""Simplified Hopfield energy (Zhang et al., 2023)."""

from dataclasses import dataclass

from torch import Tensor

from openbench.api import Batch, Detector, Labelled, class_means


@dataclass
class SHE(Detector):
    """−f · s, where s is the mean feature of the predicted class's correctly classified items.

    A class without any has the mean of all its items.
    """

    def fit(self, known: Labelled) -> None:
        correct = known.logits.argmax(dim=1) == known.labels
        never = known.labels.bincount(correct.float()) == 0
        stored = correct | never[known.labels]
        self.patterns = class_means(known.features[stored], known.labels[stored])

    def score(self, batch: Batch) -> Tensor:
        patterns = self.patterns.index_select(0, batch.logits.max(dim=1).indices)
        return -patterns.mul_(batch.features).sum(dim=1)
