"""Prototypical hash encoding (Zheng et al., 2024)."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.swa_utils import update_bn

from openbench.api import (
    Exemplars,
    Item,
    Needs,
    Network,
    Objective,
    StreamMethod,
    Support,
    Training,
    option,
)
from openbench_plugins.hashing.embedding import code_head
from openbench_plugins.hashing.prototypes import Hasher, PrototypeLoss, separation
from openbench_plugins.hashing.signs import length_option

WARMUP, FIRST_RATE, LAST_RATE = 5, 1e-4, 1e-5
LIGHT_DECAY = 1e-3  # of the last block and the feature layer


@dataclass
class PHE(Training, StreamMethod):
    """Learns several prototypes for each class, and hashes their mean to the class's centre.

    A code joins the nearest centre within a Hamming radius, or becomes a centre. The paper sets the
    radius from the number of all classes, which a method cannot know: we assume twice the known.
    """

    code_length: int = length_option()
    expected_classes: int | None = option(
        None, "The classes to leave room for; by default twice the known ones.", at_least=2
    )
    prototypes: int = option(10, "Of each class.", at_least=1, at_most=1000)
    head_width: int = option(2048, "The head's hidden width.", at_least=1, at_most=16384)
    epochs: int = option(200, "Passes over the support set.", at_least=1, at_most=100_000)
    lr: float = option(1e-3, "AdamW's peak rate; the last block's is a tenth.", at_least=0)
    momentum: float = option(0.9, "AdamW's first beta.", at_least=0, at_most=0.999)
    weight_decay: float = option(0.05, "Of the prototypes and the hash head.", at_least=0)

    def needs(self) -> Needs:
        return Needs(self.tune == "last-block", self.views)

    def make_optimiser(self, network: Network, loss: Objective) -> torch.optim.Optimizer:
        groups: list[dict[str, Any]] = [
            {"params": loss.parameters(), "weight_decay": self.weight_decay},
            {"params": network.head.parameters()},
            *([{"params": network.tail.parameters(), "lr": self.lr / 10}] if network.tail else []),
        ]
        betas = (self.momentum, 0.999)
        return torch.optim.AdamW(groups, self.lr, betas, weight_decay=LIGHT_DECAY, fused=True)

    def rate_at(self, peak: float, epoch: int) -> float:
        first = min(FIRST_RATE, peak)
        if epoch < WARMUP:
            return first + (peak - first) * epoch / WARMUP
        return self.cosine_at(peak, min(LAST_RATE, peak), epoch)

    def fit(self, support: Support) -> Network:
        classes, width = len(support.class_names), support.width
        distance = separation(self.code_length, self.expected_classes or 2 * classes)
        network = support.network(nn.Sequential(nn.Linear(width, width), nn.GELU()))
        hasher = Hasher(code_head(width, self.head_width, self.code_length), support.bfloat16)
        loss = PrototypeLoss((classes, self.prototypes, width), hasher, distance)
        self.train(network, loss, support, torch.arange(len(support)))
        # Training normalises the centres and the images as batches of their own, so the running
        # statistics are a mixture that fits neither.
        with torch.no_grad():
            self.start(loss.train().centres(), radius=max(distance // 2, 1))
        update_bn([support.features(network)], hasher)
        network.head = nn.Sequential(network.head, hasher).eval()
        return network

    def start(self, centres: Tensor, radius: int) -> None:
        # The product of two codes of ±1 is the number of bits less twice their Hamming distance.
        least = centres.new_full((len(centres),), centres.shape[1] - 2 * radius)
        self._centres = Exemplars(_signs(centres), least)

    def assign(self, item: Item) -> int:
        return self._centres.lead(_signs(item.features))


def _signs(values: Tensor) -> Tensor:
    return torch.where(values > 0, 1.0, -1.0)
