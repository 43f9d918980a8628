"""Virtual-logit matching (Wang et al., 2022)."""

from dataclasses import dataclass

import torch
from torch import Tensor

from openbench.api import Batch, Classifier, Detector, Labelled, option
from openbench_plugins.acil.detectors.energy import energy


@dataclass
class ViM(Detector):
    """α‖R(f − u)‖ + energy, where u = −W⁺b and R removes the labelled set's principal subspace.

    α makes the labelled items' residuals as large as their top logits, on average.
    """

    dimensions: int = option(
        0, "Of the principal subspace; at most half the width or the labelled items.", at_least=0
    )

    def fit(self, known: Labelled) -> None:
        self.origin = _origin(known.head)
        shifted = known.features - self.origin
        self.principal = None
        if kept := min(self.dimensions, min(shifted.shape) // 2):
            self.principal = torch.linalg.eigh(shifted.T @ shifted)[1][:, -kept:].contiguous()
        residual = self._residual(known.features).mean().clamp(min=1e-12)
        self.alpha = known.logits.amax(dim=1).mean().abs() / residual

    def score(self, batch: Batch) -> Tensor:
        return self.alpha * self._residual(batch.features) + energy(batch.logits)

    def _residual(self, features: Tensor) -> Tensor:
        shifted = features - self.origin
        if self.principal is not None:
            shifted.addmm_(shifted @ self.principal, self.principal.T, alpha=-1)
        return shifted.norm(dim=1)


def _origin(head: Classifier) -> Tensor:
    """With W₁ᵀ = QR, W⁺ is Q(W₂Rᵀ)⁺: a matrix no wider than the latent layer is inverted."""
    q, r = torch.linalg.qr(head.latent.weight.T)
    noise = max(head.weight.shape) * torch.finfo(q.dtype).eps
    return -q @ (torch.linalg.pinv(head.output.weight @ r.T, rtol=noise) @ head.bias)
