from dataclasses import dataclass

import torch
from torch.nn.functional import normalize

from openbench.api import Item, StreamMethod, Support, class_means, option


@dataclass
class Example(StreamMethod):
    """Joins the most similar leader, or becomes one."""

    least: float = option(0.7, "The cosine needed to join a cluster.", at_least=-1, at_most=1)

    def fit(self, support: Support) -> None:
        self.leaders = normalize(class_means(support.features(), support.labels))

    def assign(self, item: Item) -> int:
        """The item's cluster, for good. The known classes are the first."""
        direction = normalize(item.features, dim=0)
        best, cluster = (self.leaders @ direction).max(dim=0)
        if best >= self.least:
            return int(cluster)
        self.leaders = torch.cat([self.leaders, direction[None]])
        return len(self.leaders) - 1
