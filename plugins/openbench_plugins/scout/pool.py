"""Scout on a pool."""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor
from torch.nn.functional import normalize, one_hot

from openbench.api import Round, Strategy, linear, option

BLOCK = 4096


@dataclass
class Scout(Strategy):
    """Picks the items that the labelled classes explain least, and spreads each batch."""

    picks_first_batch: ClassVar[bool] = True

    dimensions: int = option(256, "Principal components kept.", at_least=1)
    sharpness: float = option(3.0, "s in the kernel exp(s (cosine − 1)).", at_least=0, at_most=50)
    ridge: float = option(0.3, "The regression's penalty.", at_least=1e-3)

    def __post_init__(self) -> None:
        self._source: Tensor | None = None

    def select(self, state: Round, count: int) -> Tensor:
        if (features := state.features(state.pool)) is not self._source:
            sample = normalize(features[torch.randperm(len(features))[:BLOCK]])
            mean = sample.mean(dim=0)
            axes = torch.svd_lowrank(sample - mean, min(self.dimensions, *sample.shape))[2]
            self._source = features
            self._points = normalize(linear(normalize(features), axes.T, -mean @ axes))
        points, known = self._points[state.unlabelled], self._points[state.known.ids]
        familiar = points.new_zeros(len(points))
        if len(known):
            gram = self._kernel(known, known)
            gram.diagonal().add_(self.ridge)
            weights = torch.linalg.solve(gram, one_hot(state.known.labels).to(gram))
            blocks = (self._kernel(block, known) @ weights for block in points.split(BLOCK))
            familiar = torch.cat([block.amax(dim=1) for block in blocks])
        short = familiar.argsort(stable=True)[: max(BLOCK, count)]
        points, familiar, picks = points[short], familiar[short], []
        for _ in range(count):
            picks.append(pick := int(familiar.argmin()))
            familiar = familiar.maximum(self._kernel(points, points[pick, None])[:, 0])
            familiar[pick] = torch.inf
        return state.unlabelled[short[picks]]

    def _kernel(self, rows: Tensor, columns: Tensor) -> Tensor:
        return linear(rows, columns).sub_(1).mul_(self.sharpness).exp_()
