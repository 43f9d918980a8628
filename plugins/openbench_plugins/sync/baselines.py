"""The paper's two active baselines (Appendix A.2)."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

from torch import Tensor

from openbench.api import Exemplars, Item, Needs, option
from openbench_plugins.sync.aligned import Aligned


class Labelling(Aligned):
    """Has a doubtful image's class named. Once the budget is spent, such an image founds a cluster,
    as in the released code.
    """

    default_oracle: ClassVar[str | None] = "which-class"

    def needs(self) -> Needs:
        return replace(super().needs(), labels=True)

    def first_clusters(self, rows: Tensor, features: Tensor, labels: Tensor) -> Exemplars:
        self._named = {label: label for label in range(len(rows))}  # each class's cluster
        return Exemplars(rows, rows.new_zeros(len(rows)))

    def assign(self, item: Item) -> int:
        best = self.clusters.rank(item.features).topk(2)
        if not self.doubts(*best.values.tolist()):
            return int(best.indices[0])
        if self.oracle.remaining:
            cluster = self._named.setdefault(self.oracle.label(item.id), len(self.clusters))
            if cluster < len(self.clusters):
                return cluster
        return self.found(item.features, self.clusters.thresholds[0])

    @abstractmethod
    def doubts(self, first: float, second: float) -> bool:
        """From the two highest similarities."""


@dataclass
class Uncertainty(Labelling):
    """SynC's features and classifier. An image whose best similarity is below a constant has its
    class named by the oracle, or founds a cluster once the budget is spent.
    """

    confidence: float = option(
        0.7,
        "The similarity below which it asks (Eq. 12).",
        tries=(0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7),
    )

    def doubts(self, first: float, second: float) -> bool:
        return first < self.confidence


@dataclass
class Margin(Labelling):
    """SynC's features and classifier. An image whose two best similarities are nearly equal has
    its class named by the oracle, or founds a cluster once the budget is spent.
    """

    margin: float = option(
        1e-4,
        "The gap below which it asks (Eq. 15).",
        at_least=0,
        tries=(1e-4, 3e-4, 1e-3, 3e-3, 1e-2),
    )

    def doubts(self, first: float, second: float) -> bool:
        return first - second < self.margin
