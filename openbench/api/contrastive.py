"""The parts that contrastively trained methods share."""

from itertools import pairwise

import torch
from torch import Tensor, nn


class UnitLength(nn.Module):
    def forward(self, features: Tensor) -> Tensor:
        return nn.functional.normalize(features.float(), dim=1)


def perceptron(*widths: int) -> nn.Sequential:
    """Linear layers with GELU between them, initialised as DINO's head is."""
    layers = [nn.Linear(*size) for size in pairwise(widths)]
    for layer in layers:
        nn.init.trunc_normal_(layer.weight, std=0.02)
        nn.init.zeros_(layer.bias)
    return nn.Sequential(*(part for layer in layers for part in (layer, nn.GELU())))[:-1]


def supervised_contrastive(vectors: Tensor, labels: Tensor, temperature: float) -> Tensor:
    """SupCon (Khosla et al., 2020) on unit vectors: the positives are the others of a class."""
    itself = torch.eye(len(labels), dtype=torch.bool, device=labels.device)
    logits = vectors @ vectors.T / temperature
    positive = (labels[:, None] == labels) & ~itself
    pull = (logits * positive).sum(dim=1) / positive.sum(dim=1)
    return (logits.masked_fill(itself, -torch.inf).logsumexp(dim=1) - pull).mean()
