"""Activation shaping (Djurisic et al., 2023)."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Literal

from torch import Tensor

from openbench.api import Batch, Detector, option
from openbench_plugins.acil.detectors.energy import energy
from openbench_plugins.acil.detectors.quantiles import kth_least


@dataclass
class ASH(Detector):
    """Activations are ranked and summed by magnitude and keep their signs. That changes nothing
    after a ReLU, and keeps a transformer's features meaningful.
    """

    prune: float = option(0.65, "The share of activations set to zero.", at_least=0, at_most=1)
    variant: Literal["features", "images"] = option(
        "features", "Shape the cached features, or the images' feature maps as the paper does."
    )

    @property
    def reads_images(self) -> bool:
        return self.variant == "images"

    def score(self, batch: Batch) -> Tensor:
        source = batch.maps if self.reads_images else batch.features
        values = source.flatten(1)
        sizes, width = values.abs(), values.shape[1]
        total = sizes.sum(dim=1, keepdim=True)
        kept = sizes.ge_(kth_least(sizes, min(round(self.prune * width), width - 1))).mul_(values)
        shaped = self.shape(kept, total).view(source.shape)
        return energy(batch.head(batch.backbone.pool(shaped) if self.reads_images else shaped))

    @abstractmethod
    def shape(self, kept: Tensor, total: Tensor) -> Tensor:
        """From the surviving activations, and each row's sum before pruning."""


class Pruned(ASH):
    """The energy once an item's weakest activations are zero."""

    def shape(self, kept: Tensor, total: Tensor) -> Tensor:
        return kept


class Binarised(ASH):
    """The energy once an item's weakest activations are zero, and the others share the old sum."""

    def shape(self, kept: Tensor, total: Tensor) -> Tensor:
        signs = kept.sign_()
        return signs.mul_(total / signs.abs().sum(dim=1, keepdim=True).clamp(min=1))


class Scaled(ASH):
    """The energy once an item's weakest activations are zero, and the others are multiplied by
    exp(old sum / their sum).
    """

    def shape(self, kept: Tensor, total: Tensor) -> Tensor:
        ratio = total / kept.abs().sum(dim=1, keepdim=True).clamp(min=1e-30)
        return kept.mul_(ratio.clamp(max=40).exp())  # more could overflow, under extreme pruning
