"""Scout on a pool."""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor

from openbench.api import Round, Strategy, linear, option
from openbench_plugins.scout.familiarity import familiarity
from openbench_plugins.scout.metric import components, whitened

SHORTLIST = 2048  # or twice the batch
LONELY = 0.2  # the share of the shortlist whose lack of company counts against it


@dataclass
class Scout(Strategy):
    """Picks the items that the labelled classes explain least, prefers those with company, and
    spreads each batch. Its first batch needs no labels.
    """

    picks_first_batch: ClassVar[bool] = True

    dimensions: int = option(256, "Principal components kept.", at_least=1, at_most=4096)
    whitening: float = option(2.0, "How far to discount variation within classes.", at_least=0)
    company: float = option(0.5, "The penalty on an item that is like no other.", at_least=0)
    spread: float = option(0.6, "How familiar a pick makes the items like it.", at_least=0)

    def __post_init__(self) -> None:
        self._source: Tensor | None = None

    def select(self, state: Round, count: int) -> Tensor:
        if (features := state.features(state.pool)) is not self._source:
            self._source, self._points = features, components(features, self.dimensions)
        known, labels = self._points[state.known.ids], state.known.labels
        points = whitened(self._points, known, labels, self.whitening)
        ids = state.unlabelled[torch.randperm(len(state.unlabelled))]  # ties go by chance
        familiar = familiarity(points, points[state.known.ids], labels)[ids]
        short = familiar.argsort(stable=True)[: max(SHORTLIST, 2 * count)]
        return ids[short[self._spread(points[ids[short]], familiar[short], count)]]

    def _spread(self, points: Tensor, familiar: Tensor, count: int) -> list[int]:
        """A new class has several unfamiliar items, and an outlier is alone. Only a lack of company
        counts, so that copies of one image gain nothing.
        """
        closest = torch.cat(
            [linear(p, points).topk(min(2, len(points))).values[:, -1] for p in points.split(1024)]
        )
        bonus = self.company * closest.minimum(closest.quantile(LONELY))
        cost, picks = familiar - bonus, []
        for _ in range(count):
            picks.append(pick := int(cost.argmin()))
            cost = cost.maximum(
                torch.addmv(bonus, points, points[pick], beta=-1, alpha=self.spread)
            )
            cost[pick] = torch.inf
        return picks
