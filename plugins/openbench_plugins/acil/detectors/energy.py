"""What several detectors end in."""

from torch import Tensor


def energy(logits: Tensor) -> Tensor:
    return -logits.logsumexp(dim=1)
