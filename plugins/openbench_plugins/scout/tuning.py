"""A light tuning of the last block. Heavier ones fit the known classes at the others' cost."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from openbench.api import Network, Objective, Support, Training, UnitLength, class_means

TEMPERATURE = 0.1
MOST_PASSES = 10
SHOWN = 16_000  # images in all: it is the number of steps that draws new classes onto known ones


class CosineSoftmax(Objective):
    """Starts as the nearest-mean classifier, so that no random head disturbs the features."""

    views = 1

    def __init__(self, features: Tensor, labels: Tensor) -> None:
        super().__init__()
        self.centre: Tensor
        self.register_buffer("centre", features.mean(dim=0))
        self.classes = nn.Parameter(normalize(class_means(features - self.centre, labels)))

    def forward(self, features: Tensor, labels: Tensor) -> Tensor:
        cosines = normalize(features - self.centre) @ normalize(self.classes).T
        return cross_entropy(cosines / TEMPERATURE, labels)


@dataclass
class Light(Training):
    def make_optimiser(self, network: Network, loss: Objective) -> torch.optim.Optimizer:
        weights = [w for part in (network, loss) for w in part.parameters() if w.requires_grad]
        return torch.optim.AdamW(weights, self.lr, weight_decay=self.weight_decay, fused=True)


def usual_passes(images: int) -> int:
    return min(max(round(SHOWN / images), 1), MOST_PASSES)


def tuned(support: Support, passes: int | None) -> Network:
    network = support.network(UnitLength())
    if support.has_tail:
        loss = CosineSoftmax(support.features(network), support.labels)
        epochs = passes or usual_passes(len(support))
        training = Light(views=1, epochs=epochs, lr=2e-4, weight_decay=0.05)
        training.train(network, loss, support, torch.arange(len(support)))
    return network
