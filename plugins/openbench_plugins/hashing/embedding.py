"""The head and the loss of SMILE's baseline (Du et al., 2023), which the others build on."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from openbench.api import (
    Needs,
    Network,
    Objective,
    Support,
    Training,
    option,
    perceptron,
    supervised_contrastive,
)

BOTTLENECK = 256


def code_head(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    """Three layers to the bottleneck, and a last one without a bias."""
    head = perceptron(inputs, hidden, hidden, BOTTLENECK, outputs)
    head[-1].register_parameter("bias", None)
    return head.insert(-2, nn.BatchNorm1d(BOTTLENECK))


class Contrast(Objective):
    def __init__(self, temperature: float) -> None:
        super().__init__()
        self.temperature = temperature

    def extra_repr(self) -> str:
        return repr(self.temperature)

    def forward(self, outputs: Tensor, labels: Tensor) -> Tensor:
        return supervised_contrastive(normalize(outputs), labels.repeat(2), self.temperature)


@dataclass
class Embedding(Training):
    """Trains a batch-normalised embedding on two views of each image."""

    temperature: float = option(0.07, "The contrastive loss's temperature.", at_least=0.001)
    head_width: int = option(2048, "The head's hidden width.", at_least=1, at_most=16384)

    def needs(self) -> Needs:
        return Needs(self.tune == "last-block", self.views)

    def objective(self) -> Objective:
        return Contrast(self.temperature)

    def learn(self, support: Support, width: int) -> Network:
        head = code_head(support.width, self.head_width, width).append(nn.BatchNorm1d(width))
        network = support.network(head)
        self.train(network, self.objective(), support, torch.arange(len(support)))
        return network
