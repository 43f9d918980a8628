"""Dirichlet-process birth-or-assign (Gu, Teng and He, arXiv 2607.13504)."""

from dataclasses import dataclass
from math import ceil
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from openbench.api import (
    Item,
    Needs,
    Network,
    Objective,
    StreamMethod,
    Support,
    Training,
    UnitLength,
    class_means,
    option,
)
from openbench_plugins.clustering.posteriors import Posteriors

STRONGEST = 50  # the most images that the prior's covariance is worth
RIDGE = 1e-6  # of the mean variance
FULLEST = 5 / 6  # dimensions for each degree of freedom; at 1, the covariance becomes singular
FARTHEST = 100  # whitened lengths beyond it leave float32 too few digits for the distances
LAST_RATE = 1e-4


class Classification(Objective):
    views = 1

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.classifier = nn.Linear(width, classes)

    def forward(self, features: Tensor, labels: Tensor) -> Tensor:
        return cross_entropy(self.classifier(features), labels)


@dataclass
class DPBOA(Training, StreamMethod):
    """Each cluster is a Gaussian, under a prior that is fitted on the support set. An image updates
    the cluster under which it is likeliest, weighted by size, or founds one if the prior wins.

    The last block is tuned by cross-entropy. The classifier's form is unverified: we chose a linear
    layer on features of unit length, which are also the ones clustered.
    """

    alpha: float = option(
        1e-9,
        "The weight of a new cluster.",
        at_least=1e-300,
        tries=(1e-27, 1e-18, 1e-9, 1.0, 1e9, 1e18),
    )
    dimensions: int | None = option(
        None,
        "Model only so many principal components; by default all that the support allows.",
        at_least=1,
        tries=(64, 128, 256, 512),
    )
    batch_size: int = option(256, "Images in a step; fewer if the support set is.", at_least=2)
    lr: float = option(1.0, "SGD's rate, falling on a cosine to 0.0001.", at_least=0)
    block_rate: float = option(
        1.0, "The last block's rate, as a share of `lr`.", at_least=0, tries=(0.01, 0.1, 1)
    )

    def needs(self) -> Needs:
        return Needs(self.tune == "last-block", self.views, head=False)

    def make_optimiser(self, network: Network, loss: Objective) -> torch.optim.Optimizer:
        groups: list[dict[str, Any]] = [
            {"params": loss.parameters()},
            {"params": network.parameters(), "lr": self.block_rate * self.lr},
        ]
        decay = self.weight_decay
        return torch.optim.SGD(groups, self.lr, self.momentum, weight_decay=decay, fused=True)

    def rate_at(self, peak: float, epoch: int) -> float:
        return self.cosine_at(peak, min(LAST_RATE, peak), epoch)

    def fit(self, support: Support) -> Network:
        network = support.network(UnitLength())
        if support.has_tail:
            loss = Classification(support.width, len(support.class_names))
            self.train(network, loss, support, torch.arange(len(support)))
        self.start(support.features(network), support.labels)
        return network

    def start(self, features: Tensor, labels: Tensor) -> None:
        """Fit the prior, and make a cluster of each known class."""
        sizes, self._centre = labels.bincount().double(), features.mean(dim=0)
        centred, freedom = (features - self._centre).double(), max(len(labels) - len(sizes), 1)
        basis = _span(centred, min(self.dimensions or freedom, ceil(FULLEST * freedom)))
        means = class_means(centred @ basis, labels)
        residuals = centred @ basis - means[labels]
        within = residuals.T @ residuals / freedom
        # If every class has one image, they are taken to vary by a tenth of the features' length.
        within.diagonal().add_(RIDGE * float(within.diagonal().mean()) or 0.01 / len(within))
        strength = min(float(sizes.mean()) / 2, STRONGEST)
        spread = float(means.var(dim=0).sum() / within.trace() - sizes.reciprocal().mean())
        root = torch.linalg.cholesky(strength * within)
        whiten = torch.linalg.solve_triangular(root, basis.T, upper=False)
        far = (centred @ whiten.T).norm(dim=1).max() > FARTHEST
        self._whiten = whiten if far else whiten.to(features)
        origin = self.whitened(self._centre)
        self.clusters = Posteriors(origin, strength, 1 / max(spread, 1e-6), self.alpha)
        for label in range(len(means)):
            self.clusters.add(label, self.whitened(features[labels == label]))

    def whitened(self, features: Tensor) -> Tensor:
        return (features - self._centre).to(self._whiten) @ self._whiten.T

    def assign(self, item: Item) -> int:
        x = self.whitened(item.features)
        cluster = int(self.clusters.scores(x).argmax())
        self.clusters.add(cluster, x[None])
        return cluster


def _span(centred: Tensor, most: int) -> Tensor:
    """The leading directions, as columns, of those in which the features vary at all.

    In any other, a cluster's density would grow with its size, and the largest would take all.
    """
    variances, directions = torch.linalg.eigh(centred.T @ centred)
    return directions[:, variances >= RIDGE * variances.mean()][:, -most:]
