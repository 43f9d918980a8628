"""Nearest neighbours (Sun et al., 2022)."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import pad

from openbench.api import Batch, Detector, Labelled, linear, option

GROUP = 64


@dataclass
class KNN(Detector):
    """The mean Euclidean distance to the k nearest labelled items, in the latent layer.

    If the nearest one's class has fewer than k, only so many count. The others would lie in other
    classes, and make all of a rare class look novel.
    """

    k: int = option(3, "Neighbours.", at_least=1, at_most=1000)
    capped: bool = option(True, "Count no more neighbours than the nearest one's class has items.")

    def fit(self, known: Labelled) -> None:
        self.centre = known.latent.mean(dim=0)
        sizes = known.labels.bincount()[known.labels]
        self.counts = sizes.clamp(1 if self.capped else len(known)).clamp(max=self.k)
        bank, spare = known.latent - self.centre, -len(known) % GROUP
        self.bank = pad(bank, (0, 0, 0, spare))
        self.lengths = pad(bank.square().sum(dim=1), (0, spare), value=torch.inf)

    def score(self, batch: Batch) -> Tensor:
        return torch.cat([self._distance(part) for part in (batch.latent - self.centre).split(256)])

    def _distance(self, latent: Tensor) -> Tensor:
        # The k nearest lie in the k groups with the least minima, and minima are quicker than topk.
        k = min(self.k, len(self.counts))
        groups = linear(-2 * latent, self.bank, self.lengths).unflatten(1, (-1, GROUP))
        best = groups.amin(dim=2).topk(min(k, groups.shape[1]), largest=False).indices
        rest, places = groups.take_along_dim(best[..., None], 1).flatten(1).topk(k, largest=False)
        distances = (rest + latent.square().sum(dim=1, keepdim=True)).clamp(min=0).sqrt()
        nearest = best.gather(1, places // GROUP)[:, 0] * GROUP + places[:, 0] % GROUP
        counts = self.counts[nearest]
        return distances.cumsum(dim=1).gather(1, counts[:, None] - 1)[:, 0] / counts
