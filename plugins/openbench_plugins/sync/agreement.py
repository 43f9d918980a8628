"""Whether classes that are described alike also vary alike (Appendix A.4)."""

import torch
from torch import Tensor

from openbench_plugins.sync.alignment import covariance_factor

NEAREST = 3


def neighbour_agreement(text: Tensor, features: Tensor, labels: Tensor) -> float:
    """The percentage of classes whose nearest by text is among their three nearest by covariance.

    Covariances are compared in the Frobenius norm.
    """
    factors = (covariance_factor(features[labels == label]) for label in range(len(text)))
    covariances = torch.stack([(factor.T @ factor).flatten() for factor in factors])
    apart = torch.cdist(covariances, covariances).fill_diagonal_(torch.inf)
    nearest = apart.topk(min(NEAREST, len(text) - 1), largest=False).indices
    by_text = (text @ text.T).fill_diagonal_(-torch.inf).argmax(dim=1, keepdim=True)
    return 100 * float((nearest == by_text).any(dim=1).double().mean())
