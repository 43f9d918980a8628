"""What Scout remembers of a stream: the recent images one by one, and the rest as clusters."""

import numpy as np
import torch
from torch import Tensor

from openbench_plugins.scout.merging import Groups
from openbench_plugins.scout.metric import Metric, nearest, scatter, within_classes

SAMPLE = 1536  # support images that the metric's overall variation is estimated from
NEIGHBOURS, FADING = 5, 2.0
OPTIMISM = 0.75  # new classes hold together less than those that the metric was fitted on
UNSEEN = 0.5  # the cohesion to assume if no class has two images


class Memory:
    """Its groups are the settled clusters, known classes first, and then the recent images.

    The metric adapts until the first images settle: their sums could not follow it.
    """

    settled: Groups

    def __init__(
        self, features: Tensor, labels: Tensor, dimensions: int, adaptation: float
    ) -> None:
        self.support, self.labels = features, labels
        self._dimensions, self._adaptation = dimensions, adaptation
        self._within = within_classes(features, labels)
        shuffle = torch.randperm(len(labels), generator=torch.Generator().manual_seed(0))
        self._sample = features[shuffle[:SAMPLE]]
        self._features: list[np.ndarray] = []
        self.items: list[int] = []  # the recent images' ids
        self._answers: list[int] = []
        self.adapts = True
        self._fit(self._sample, self._within)
        self.points = self.settled.sums[:0]
        self.known = len(self.settled)
        self._ids = torch.arange(self.known)  # that the settled clusters answer to

    @property
    def groups(self) -> Groups:
        return self.settled + Groups.of(self.points)

    def add(self, item: int, features: np.ndarray, answer: int) -> None:
        self.items.append(item)
        self._features.append(features)
        self._answers.append(answer)

    def refresh(self) -> None:
        """Take in the images that have been added."""
        recent = torch.from_numpy(np.stack(self._features))
        if self.adapts:
            # An image differs from its neighbours much as it does from its class.
            everything = torch.cat([self._sample, recent])
            near = nearest(self.metric(recent), self.metric(everything), NEIGHBOURS)
            local = scatter(recent - everything[near].mean(dim=1))
            share = self._adaptation * min(1, len(recent) / len(self._sample))
            self._fit(everything, self._within.lerp(local, share))
        self.points = self.metric(recent)

    def votes(self) -> tuple[Tensor, Tensor]:
        """The answer that each group was given, and how many images that stands for."""
        return torch.cat([self._ids, torch.tensor(self._answers)]), self.groups.sizes

    def settle(self, owners: Tensor, ids: Tensor, keep: int) -> None:
        """Fold all but the last `keep` images into their clusters, once there are twice as many."""
        if len(self.items) < (2 * keep if self.adapts else keep):
            return
        self.adapts = False
        count = len(self.items) - keep
        old = owners[: len(self.settled) + count]
        kept, place = old.unique(return_inverse=True)
        settled = self.groups[: len(old)].joined(place)
        lasting = (settled.sizes > 1) | (kept < self.known)  # or outliers would pile up for ever
        self.settled, self._ids = settled[lasting], ids[kept[lasting]]
        self.points = self.points[count:]
        del self.items[:count], self._features[:count], self._answers[:count]

    def _fit(self, features: Tensor, within: Tensor) -> None:
        self.metric = Metric.fit(features, within, self._dimensions, FADING)
        self.settled = known = Groups.of(self.metric(self.support)).joined(self.labels)
        pairs = float((known.sizes * (known.sizes - 1)).sum())
        cosine = float(known.sums.square().sum() - known.sizes.sum()) / pairs if pairs else UNSEEN
        self.cohesion = OPTIMISM * min(max(cosine, 0.01), 1)  # the cosine within a class
