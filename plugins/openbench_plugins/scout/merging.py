"""Clustering unit vectors from the bottom up."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import normalize

from openbench.api import linear

YOUTH = 0.5  # the mean of n members is noisy, which lowers cosines with it by √(1 + YOUTH / n)


@dataclass(frozen=True)
class Groups:
    """Sets of vectors, each known by its sum and its size."""

    sums: Tensor
    sizes: Tensor

    @classmethod
    def of(cls, vectors: Tensor) -> "Groups":
        return cls(vectors, vectors.new_ones(len(vectors)))

    def __len__(self) -> int:
        return len(self.sizes)

    def __add__(self, others: "Groups") -> "Groups":
        return Groups(torch.cat([self.sums, others.sums]), torch.cat([self.sizes, others.sizes]))

    def __getitem__(self, index: Tensor | slice) -> "Groups":
        return Groups(self.sums[index], self.sizes[index])

    def joined(self, owners: Tensor) -> "Groups":
        count = int(owners.max()) + 1
        sums = self.sums.new_zeros(count, self.sums.shape[1]).index_add_(0, owners, self.sums)
        return Groups(sums, self.sizes.new_zeros(count).index_add_(0, owners, self.sizes))

    @property
    def prototypes(self) -> Tensor:
        """Their product with a vector is its likeness to each group."""
        return normalize(self.sums) * (1 + YOUTH / self.sizes.clamp(min=1)).sqrt()[:, None]

    def ward(self) -> Tensor:
        """How much the sum of squares would grow if two groups merged."""
        means, noise = self.sums / self.sizes[:, None], 1 / self.sizes
        lengths = means.square().sum(dim=1)
        costs = linear(means, -2 * means, lengths).add_(lengths[:, None])
        return costs.div_(noise[:, None] + noise).fill_diagonal_(torch.inf)


def merge(groups: Groups, known: int, tolerance: float) -> Tensor:
    """Each group's cluster, once mutually nearest ones have merged while that costs little enough.

    The first `known` groups stay apart from each other. Clusters are numbered by first member.
    """
    owners = torch.arange(len(groups))
    while True:
        costs = groups.ward()
        costs[:known, :known] = torch.inf
        cost, nearest = costs.min(dim=1)
        own = torch.arange(len(groups))
        merging = (nearest[nearest] == own) & (nearest < own) & (cost < tolerance)
        if not merging.any():
            return owners
        step = nearest.where(merging, own).unique(return_inverse=True)[1]
        groups, owners = groups.joined(step), step[owners]
