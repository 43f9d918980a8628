"""A space in which the images of one class lie close together."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from openbench.api import class_means, linear

SAMPLE = 4096


@dataclass(frozen=True)
class Metric:
    """Whitens by the variation within classes, and then fades the directions in which the images
    vary no more than that.
    """

    centre: Tensor
    axes: Tensor  # (dimensions, width)

    @classmethod
    def fit(cls, features: Tensor, within: Tensor, dimensions: int, fading: float) -> "Metric":
        centre, whiten = features.mean(dim=0), _whitener(within)
        variances, directions = torch.linalg.eigh(whiten @ scatter(features - centre) @ whiten.T)
        variances = variances.clamp(min=1e-9) / variances.mean().clamp(min=1e-9)
        axes = (directions * (variances / (variances + fading)).sqrt())[:, -dimensions:]
        return cls(centre, axes.T @ whiten)

    def __call__(self, features: Tensor) -> Tensor:
        return normalize(linear(features - self.centre, self.axes), dim=-1)

    def one(self, features: np.ndarray) -> np.ndarray:
        point = self.axes.numpy() @ (features - self.centre.numpy())
        return point / max(np.linalg.norm(point), 1e-12)


def components(features: Tensor, dimensions: int) -> Tensor:
    """The leading principal components of the features at unit length."""
    sample = normalize(features[torch.randperm(len(features))[:SAMPLE]])
    mean = sample.mean(dim=0)
    axes = torch.svd_lowrank(
        sample - mean,
        min(dimensions, *sample.shape),
        niter=1,
    )[2].T.contiguous()
    lengths = features.norm(dim=1, keepdim=True).clamp(min=1e-12)
    return linear(features, axes).div_(lengths).sub_(axes @ mean)


def whitened(points: Tensor, known: Tensor, labels: Tensor, strength: float) -> Tensor:
    """The points at unit length, once the known ones' variation within classes is discounted."""
    if len(known):
        points = linear(points, _whitener(strength * within_classes(known, labels)))
    return normalize(points)


def within_classes(features: Tensor, labels: Tensor) -> Tensor:
    return scatter(features - class_means(features, labels)[labels])


def scatter(residuals: Tensor) -> Tensor:
    """Their covariance, scaled to a mean variance of 1."""
    products = linear(residuals.T.contiguous(), residuals.T)
    return products / products.diagonal().mean().clamp(min=1e-20)


def nearest(points: Tensor, among: Tensor, count: int) -> Tensor:
    """The rows of `among` nearest to each point, but for the point itself, which is among them."""
    count = min(count + 1, len(among))
    return torch.cat([linear(p, among).topk(count).indices[:, 1:] for p in points.split(1024)])


def _whitener(covariance: Tensor) -> Tensor:
    """Of the covariance plus the identity."""
    identity = torch.eye(len(covariance), device=covariance.device)
    root = torch.linalg.cholesky(covariance + identity)
    return torch.linalg.solve_triangular(root, identity, upper=False)
