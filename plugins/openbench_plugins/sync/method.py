"""SynC's inference phase (section 3.2)."""

from dataclasses import dataclass
from random import Random
from typing import Literal

import torch
from torch import Tensor
from torch.nn.functional import normalize

from openbench.api import Item, Network, StreamMethod, Support, option
from openbench_plugins.sync.alignment import Aligner, covariance_factor
from openbench_plugins.sync.exemplars import Exemplars
from openbench_plugins.sync.representation import Representation
from openbench_plugins.sync.thresholds import adaptive_thresholds


@dataclass
class SynC(Representation, StreamMethod):
    """Trains image features towards class descriptions, then clusters by class thresholds.

    An image joins the most similar cluster if it reaches its threshold, or else founds one. Every
    few new clusters, all classifier rows are aligned on samples from the clusters' Gaussians.
    """

    g: float = option(3.0, "Thresholds lie g deviations below a class's mean (Eq. 5).", at_least=0)
    similarity: Literal["cosine", "dot"] = option(
        "dot", "Keep classifier rows at unit length (paper), or not (released code)."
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
    new_covariance: Literal["nearest", "random"] = option(
        "nearest", "And the covariance of the nearest known class (paper), or any (released code)."
    )
    align: bool = option(True, "Align the classifiers.")
    align_every: int = option(10, "New clusters between alignments.", at_least=1)
    align_epochs: int = option(5, "Epochs of each alignment in the stream.", at_least=1)
    first_align_epochs: int = option(10, "Epochs of alignment before the stream.", at_least=0)
    align_logits: Literal["plain", "normalised"] = option(
        "plain",
        "Cross-entropy on the logits (paper), or on them at unit length (released code).",
    )

    def fit(self, support: Support) -> Network:
        network, unseen = self.learn(support)
        features, labels = support.features(network), support.labels
        self.start(features, labels, unseen, support.seed)
        return network

    def start(self, features: Tensor, labels: Tensor, unseen: Tensor, seed: int) -> None:
        """Make a cluster of each known class, from the support set's outputs."""
        classes = [features[labels == label] for label in range(int(labels.max()) + 1)]
        means = torch.stack([members.mean(dim=0) for members in classes])
        self._known, self._random = len(means), Random(seed)
        self._means, self._shapes = list(means), list(range(self._known))
        factors = [covariance_factor(members) for members in classes]
        self._aligner = Aligner(factors, self.align_logits == "normalised", seed)
        rows = normalize(means, dim=1) if self.similarity == "cosine" else means.clone()
        self._align(rows, self.first_align_epochs)
        thresholds = adaptive_thresholds(rows, features[unseen], labels[unseen], self.g)
        self.clusters = Exemplars(rows, thresholds, self.ranking == "excess")

    def assign(self, item: Item) -> int:
        ranks = self.clusters.rank(item.features)
        cluster = self.clusters.accepting(ranks)
        return self.place_outlier(item, ranks) if cluster is None else cluster

    def place_outlier(self, item: Item, ranks: Tensor) -> int:
        """Found a cluster for an item that reaches no threshold."""
        z, clusters = item.features, self.clusters
        nearest = int((clusters.rows[: self._known] @ z).argmax())
        source = nearest if self.new_threshold == "nearest" else int(ranks.argmax())
        shape = nearest if self.new_covariance == "nearest" else self._random.randrange(self._known)
        clusters.add(z, clusters.thresholds[source])
        self._means.append(z)
        self._shapes.append(shape)
        if (len(clusters) - self._known) % self.align_every == 0:
            self._align(clusters.rows, self.align_epochs)
        return len(clusters) - 1

    def _align(self, rows: Tensor, epochs: int) -> None:
        if self.align:
            self._aligner.align(rows, torch.stack(self._means), self._shapes, epochs)
            if self.similarity == "cosine":
                normalize(rows, dim=1, out=rows)
