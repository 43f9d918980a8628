"""Strategies that read no classifier."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from openbench.api import Round, Strategy, linear

BLOCK = 2048  # items on each side of a matrix of distances


@dataclass
class Random(Strategy):
    """Labels in random order. Its expectation is what `random_labels_N` reports."""

    def select(self, state: Round, count: int) -> Tensor:
        return state.unlabelled[torch.randperm(len(state.unlabelled))[:count]]


@dataclass
class KCenter(Strategy):
    """Greedy k-center (Sener and Savarese, 2018): again and again, the item whose features are
    farthest from everything labelled or picked.
    """

    def __post_init__(self) -> None:
        self._gaps: Gaps | None = None

    def select(self, state: Round, count: int) -> Tensor:
        features = state.features(state.pool)
        picked = state.known.ids
        if self._gaps is None or not self._gaps.lead_to(features, picked):
            self._gaps = Gaps(features)
        while (missing := len(state.known.ids) + count - len(picked)) > 0:
            self._gaps.cover(picked)
            picked = torch.cat([picked, self._gaps.widest(missing)])
        return picked[-count:]


class Gaps:
    """Each item's squared distance to the nearest centre, or -inf if it is a centre."""

    def __init__(self, features: Tensor) -> None:
        self.features, self.mean = features, features.mean(dim=0)
        self.squared = features.new_full((len(features),), math.inf)

    def lead_to(self, features: Tensor, centres: Tensor) -> bool:
        """Not if the backbone has trained since, or if some picks were never labelled."""
        dropped = self.squared.index_fill(0, centres, 0) == -math.inf
        return features is self.features and not dropped.any()

    def cover(self, centres: Tensor) -> None:
        new = centres[self.squared[centres] > -math.inf]
        for start in range(0, len(new), BLOCK):
            some = self.features[new[start : start + BLOCK]]
            blocks = self.features.split(BLOCK)
            nearest = [self._squared(rows, some).amin(dim=1) for rows in blocks]
            self.squared = self.squared.minimum(torch.cat(nearest))
        self.squared[new] = -math.inf

    def widest(self, most: int) -> Tensor:
        """The next greedy picks, without a pass over the pool for each.

        Gaps only shrink. So the order can be followed among the widest few, for as long as the
        next pick's gap is no less than any other item's was.
        """
        gaps, ids = self.squared.sort(descending=True, stable=True)
        least = max(float(gaps[BLOCK]), 0) if len(gaps) > BLOCK else 0
        gaps, ids = gaps[:BLOCK], ids[:BLOCK]
        between = self._squared(self.features[ids], self.features[ids])
        picks: list[int] = []
        while len(picks) < most and gaps[best := int(gaps.argmax())] >= least:
            picks.append(best)
            gaps = gaps.minimum(between[best])
            gaps[best] = -math.inf
        return ids[picks]

    def _squared(self, rows: Tensor, columns: Tensor) -> Tensor:
        rows, columns = rows - self.mean, columns - self.mean  # an offset would cost the digits
        squared = linear(rows, -2 * columns, columns.norm(dim=1).square())
        return squared.add_(rows.norm(dim=1, keepdim=True).square()).clamp_(min=0)
