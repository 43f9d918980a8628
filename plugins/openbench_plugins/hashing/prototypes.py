"""PHE's training (Zheng et al., 2024)."""

from math import comb

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from openbench.api import Network, Objective

MASKED = 0.1  # the share of similarities that a step sets to zero


def separation(bits: int, classes: int) -> int:
    """The Hamming distance that so many codes can keep, after Gilbert and Varshamov; or 0."""
    for distance in range(2, bits + 1):
        if classes * comb(bits, distance - 2) <= 2**bits <= classes * comb(bits, distance - 1):
            return distance
    return 0


class Hasher(nn.Module):
    """The hash head. Each part of a batch is normalised by itself, after one pass of them all
    through the wide layers.
    """

    def __init__(self, head: nn.Sequential, bfloat16: bool) -> None:
        super().__init__()
        norm = [type(layer) for layer in head].index(nn.BatchNorm1d)
        self.wide, self.narrow = Network(None, head[:norm], bfloat16), head[norm:]

    def forward(self, *parts: Tensor) -> Tensor:
        widened = self.wide(torch.cat(parts)).split([len(part) for part in parts])
        return torch.cat([self.narrow(part) for part in widened])


class PrototypeLoss(Objective):
    """L_p + 0.1 (L_sep + L_q) + 3 L_f. It holds the prototypes and the hash head."""

    views, drops_last = 1, False

    def __init__(self, shape: tuple[int, int, int], hasher: Hasher, distance: int) -> None:
        super().__init__()
        self.prototypes = nn.Parameter(torch.rand(shape))  # classes, prototypes of each, width
        self.hasher, self.distance = hasher, distance

    def extra_repr(self) -> str:
        return repr(self.distance)

    def centres(self) -> Tensor:
        return self.hasher(self.prototypes.mean(dim=1))

    def forward(self, features: Tensor, labels: Tensor) -> Tensor:
        means = self.prototypes.mean(dim=1)
        centres, codes = self.hasher(means, features).split([len(means), len(features)])
        to_centres = normalize(codes) @ normalize(centres).T
        by_prototypes = cross_entropy(self._logits(features), labels)
        return by_prototypes + 0.1 * self._spread(centres) + 3 * cross_entropy(to_centres, labels)

    def _logits(self, features: Tensor) -> Tensor:
        cosines = normalize(features) @ normalize(self.prototypes.flatten(0, 1)).T
        apart = (2 - 2 * cosines).clamp(min=1e-12).sqrt()
        similarity = ((apart + 1) / (apart + 1e-4)).log() * (torch.rand_like(apart) >= MASKED)
        # A class's own prototypes count 1 and the others −0.5, up to a shift that softmax ignores.
        return 1.5 * similarity.unflatten(1, self.prototypes.shape[:2]).sum(dim=2)

    def _spread(self, centres: Tensor) -> Tensor:
        signs = (3 * centres).tanh()
        short = (self.distance - (0.95 * signs.shape[1] - signs @ signs.T) / 2).relu()
        return (short.sum(dim=1) - short.diagonal()).mean() + (1 - signs.abs()).mean()
