"""The relative Mahalanobis distance (Ren et al., 2021)."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor
from torch.linalg import cholesky, solve_triangular

from openbench.api import Batch, Detector, Labelled, class_means, linear, option

STEP = 0.002  # in normalised pixels
BLOCK = 512


@dataclass
class RMD(Detector):
    """min over classes of (f − μ)ᵀS⁻¹(f − μ), minus the same for one Gaussian of all the labelled.

    S is shrunk towards a sphere, so it holds with few items for its dimensions. The background's
    is S plus that of the class means, M diag(w) Mᵀ, with f and M centred. By Woodbury's identity,
    and with g = MᵀS⁻¹f and G = MᵀS⁻¹M, the score is then gᵀ(diag(1/w) + G)⁻¹g + min(G_cc − 2g_c).
    No item is ever multiplied by a matrix of width × width.
    """

    shrinkage: float | Literal["auto"] = option(
        "auto", "The sphere's share in S; by default the OAS estimate.", at_least=0, at_most=1
    )
    ridge: float = option(1e-3, "As a share of the mean variance.", at_least=1e-9, at_most=1e9)
    variant: Literal["features", "images"] = option(
        "features", "With images, the pixels first take a step towards the nearest class."
    )

    @property
    def reads_images(self) -> bool:
        return self.variant == "images"

    def fit(self, known: Labelled) -> None:
        self.centre = known.features.mean(dim=0)
        centred = (known.features - self.centre).double()
        means, shares = class_means(centred, known.labels), known.labels.bincount() / len(known)
        variance = float(centred.norm().square()) / centred.numel() or 1.0
        within = _lower_covariance(centred, means, known.labels)
        share = (
            _oas(within, len(known) - len(means)) if self.shrinkage == "auto" else self.shrinkage
        )
        sphere = share * within.diagonal().mean() + self.ridge * variance
        within.mul_(1 - share).diagonal().add_(sphere)
        root = cholesky(within)  # which reads the lower triangle alone
        whitened = solve_triangular(root, means.T, upper=False)
        gram = whitened.T @ whitened
        middle = cholesky(gram + torch.diag(1 / shares))
        self.project = solve_triangular(root.T, whitened, upper=True).float()
        self.unmix = solve_triangular(middle, torch.eye(len(gram)).to(gram), upper=False).float()
        self.lengths = gram.diagonal().float()
        self.precision = torch.cholesky_inverse(root).float() if self.reads_images else None

    def score(self, batch: Batch) -> Tensor:
        features = batch.nudged(self._nearness, STEP) if self.reads_images else batch.features
        g = linear(features - self.centre, self.project.T)
        return linear(g, self.unmix).square().sum(dim=1) + (self.lengths - 2 * g).amin(dim=1)

    def _nearness(self, features: Tensor) -> Tensor:
        """Minus the squared distance to the nearest class."""
        assert self.precision is not None
        f = features - self.centre
        return (2 * f @ self.project - self.lengths).amax(dim=1) - (f @ self.precision * f).sum(1)


def _oas(lower: Tensor, freedom: int) -> float:
    """Oracle approximating shrinkage (Chen et al., 2010), from a covariance's lower triangle.

    A fixed small ridge fails where there are about as many items as dimensions: the least
    eigenvalues are then noise, and their inverses decide the distance.
    """
    squares = float(2 * lower.tril(-1).norm() ** 2 + lower.diagonal().norm() ** 2)
    trace = float(lower.trace())
    excess = (freedom + 1) * (squares - trace**2 / len(lower))
    return min((squares + trace**2) / excess, 1) if excess > 0 else 1


def _lower_covariance(features: Tensor, means: Tensor, labels: Tensor) -> Tensor:
    """The pooled covariance within classes, at and below the diagonal: about half the work."""
    width = features.shape[1]
    scatter = features.new_zeros(width, width)
    for rows, classes in zip(features.split(4096), labels.split(4096), strict=True):
        rows = rows - means[classes]
        for start in range(0, width, BLOCK):
            end = start + BLOCK
            scatter[start:end, :end].addmm_(rows[:, start:end].T, rows[:, :end])
    return scatter / len(features)
