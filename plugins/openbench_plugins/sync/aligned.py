"""The classifier that SynC and the active baselines share (section 3.2.2)."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from random import Random
from typing import Literal

import torch
from torch import Tensor
from torch.nn.functional import normalize

from openbench.api import Exemplars, Network, StreamMethod, Support, option
from openbench_plugins.sync.alignment import Aligner, covariance_factor
from openbench_plugins.sync.representation import Representation


@dataclass
class Aligned(Representation, StreamMethod, ABC):
    """A row for each cluster. Every few new clusters, all are aligned on Gaussian samples."""

    similarity: Literal["cosine", "dot"] = option(
        "dot", "Keep classifier rows at unit length (paper), or not (released code)."
    )
    new_covariance: Literal["nearest", "random"] = option(
        "nearest",
        "A new cluster takes the covariance of the nearest known class (paper), or of any "
        "(released code).",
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
        self.clusters = self.first_clusters(rows, features[unseen], labels[unseen])

    @abstractmethod
    def first_clusters(self, rows: Tensor, features: Tensor, labels: Tensor) -> Exemplars:
        """The known classes' rows with thresholds, from outputs that training has not seen."""

    def nearest_known(self, z: Tensor) -> int:
        return int((self.clusters.rows[: self._known] @ z).argmax())

    def found(self, z: Tensor, threshold: Tensor) -> int:
        """A new cluster's id."""
        nearest = self.new_covariance == "nearest"
        self._shapes.append(
            self.nearest_known(z) if nearest else self._random.randrange(self._known)
        )
        self._means.append(z)
        self.clusters.add(z, threshold)
        if (len(self.clusters) - self._known) % self.align_every == 0:
            self._align(self.clusters.rows, self.align_epochs)
        return len(self.clusters) - 1

    def _align(self, rows: Tensor, epochs: int) -> None:
        if self.align:
            self._aligner.align(rows, torch.stack(self._means), self._shapes, epochs)
            if self.similarity == "cosine":
                normalize(rows, dim=1, out=rows)
