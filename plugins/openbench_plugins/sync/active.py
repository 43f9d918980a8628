"""SynC-AL (section 4)."""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor

from openbench.api import Exemplars, Item, option
from openbench_plugins.sync.method import SynC


@dataclass
class SynCAL(SynC):
    """SynC that shows an oracle the likeliest clusters before it founds a new one.

    Each cluster is shown by one image: a known class's most typical, or a new cluster's founder.
    Images that the oracle places go into a confusion buffer, which then places their like for free.
    """

    default_oracle: ClassVar[str | None] = "same-class"

    top_k: int = option(3, "Clusters shown in one question.", at_least=1)
    buffer: bool = option(True, "Keep the confusion buffer.")
    buffer_novel: bool = option(
        False, "Buffer matches with known classes only (Eq. 8), or all (released code)."
    )

    def start(self, features: Tensor, labels: Tensor, unseen: Tensor, seed: int) -> None:
        super().start(features, labels, unseen, seed)
        rows = self.clusters.rows
        member = labels == torch.arange(len(rows), device=labels.device)[:, None]
        typical = (rows @ features.T).where(member, -torch.inf).argmax(dim=1)
        self._representatives: list[int] = typical.tolist()
        # One entry costs one question, so the paper's capacity of twice the budget never binds.
        self._confusing = Exemplars(rows[:0], self.clusters.thresholds[:0], self.clusters.by_excess)
        self._confusing_clusters: list[int] = []

    def place_outlier(self, item: Item, ranks: Tensor) -> int:
        if self._confusing_clusters:
            entry = self._confusing.accepting(self._confusing.rank(item.features))
            if entry is not None:
                return self._confusing_clusters[entry]
        if self.oracle.remaining:
            likeliest = ranks.topk(min(self.top_k, len(ranks))).indices.tolist()
            match = self.oracle.match(item.id, [self._representatives[k] for k in likeliest])
            if match is not None:
                cluster = likeliest[match]
                if self.buffer and (self.buffer_novel or cluster < self._known):
                    self._confusing.add(item.features, self.clusters.thresholds[cluster])
                    self._confusing_clusters.append(cluster)
                return cluster
        self._representatives.append(item.id)
        return super().place_outlier(item, ranks)

    def gauges(self) -> dict[str, float]:
        return super().gauges() | {"buffer": len(self._confusing)}
