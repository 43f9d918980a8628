"""SynC's inference phase (section 3.2)."""

from dataclasses import dataclass
from typing import Literal

from torch import Tensor

from openbench.api import Exemplars, Item, Network, Support, UsageError, option
from openbench_plugins.sync.agreement import neighbour_agreement
from openbench_plugins.sync.aligned import Aligned
from openbench_plugins.sync.thresholds import adaptive_thresholds


@dataclass
class SynC(Aligned):
    """Trains image features towards class descriptions, then clusters by class thresholds.

    An image joins the most similar cluster if it reaches its threshold, or else founds one. Every
    few new clusters, all classifier rows are aligned on samples from the clusters' Gaussians.
    """

    g: float = option(
        3.0,
        "Thresholds lie g deviations below a class's mean (Eq. 5).",
        at_least=0,
        tries=(1.5, 2, 2.5, 3, 3.5, 4, 5),
    )
    ranking: Literal["similarity", "excess"] = option(
        "similarity",
        "Rank clusters by similarity (Eq. 6), or by its excess over the threshold (released code).",
    )
    new_threshold: Literal["nearest", "best"] = option(
        "nearest",
        "A new cluster takes the threshold of the nearest known class (paper), or of the cluster "
        "that it came closest to joining (released code).",
    )
    agreement: bool = option(
        False, "Report how far text and covariance neighbours agree (Appendix A.4)."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.agreement and not self.text_loss:
            raise UsageError("The agreement reads the classes' text vectors. Keep text_loss on.")
        self._analysis: dict[str, float] = {}

    def fit(self, support: Support) -> Network:
        network = super().fit(support)
        if self.agreement and support.text is not None:
            features = support.features(network)
            self._analysis["agreement"] = neighbour_agreement(
                support.text, features, support.labels
            )
        return network

    def first_clusters(self, rows: Tensor, features: Tensor, labels: Tensor) -> Exemplars:
        thresholds = adaptive_thresholds(rows, features, labels, self.g)
        return Exemplars(rows, thresholds, self.ranking == "excess")

    def assign(self, item: Item) -> int:
        ranks = self.clusters.rank(item.features)
        cluster = self.clusters.accepting(ranks)
        return self.place_outlier(item, ranks) if cluster is None else cluster

    def place_outlier(self, item: Item, ranks: Tensor) -> int:
        """Found a cluster for an item that reaches no threshold."""
        z, nearest = item.features, self.new_threshold == "nearest"
        source = self.nearest_known(z) if nearest else int(ranks.argmax())
        return self.found(z, self.clusters.thresholds[source])

    def gauges(self) -> dict[str, float]:
        return dict(self._analysis)
