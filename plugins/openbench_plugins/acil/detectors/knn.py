"""Nearest neighbours (Sun et al., 2022)."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import pad

from openbench.api import Batch, Detector, Labelled, option

GROUP = 64


@dataclass
class KNN(Detector):
    """The mean Euclidean distance to the k nearest labelled items, in the latent layer."""

    k: int = option(3, "Neighbours; fewer if fewer are labelled.", at_least=1, at_most=1000)

    def fit(self, known: Labelled) -> None:
        self.centre, self.count = known.latent.mean(dim=0), min(self.k, len(known))
        bank, spare = known.latent - self.centre, -len(known) % GROUP
        self.bank = pad(bank, (0, 0, 0, spare))
        self.lengths = pad(bank.square().sum(dim=1), (0, spare), value=torch.inf)

    def score(self, batch: Batch) -> Tensor:
        latent = batch.latent - self.centre
        rest = torch.cat([self._least(part) for part in latent.split(256)])
        return (rest + latent.square().sum(dim=1, keepdim=True)).clamp(min=0).sqrt().mean(dim=1)

    def _least(self, latent: Tensor) -> Tensor:
        """The k least of |b|² − 2 z·b. They lie in the k groups with the least minima, and taking
        minima is far quicker than `topk`.
        """
        groups = self.lengths.addmm(latent, self.bank.T, alpha=-2).unflatten(1, (-1, GROUP))
        best = groups.amin(dim=2).topk(min(self.count, groups.shape[1]), largest=False).indices
        near = groups.take_along_dim(best[:, :, None], dim=1).flatten(1)
        return near.topk(self.count, largest=False).values
