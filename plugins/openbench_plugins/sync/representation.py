"""SynC's training phase (section 3.1)."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor

from openbench.api import (
    ClassText,
    Needs,
    Network,
    Support,
    Training,
    UnitLength,
    UsageError,
    option,
    perceptron,
)
from openbench_plugins.sync.losses import SynCLoss

WIDTH_WITHOUT_TEXT = 384  # the default text encoder's, so that ablations differ in the loss alone


@dataclass
class Representation(ClassText, Training):
    """Pulls an image towards its class's other images, text vector and prototype."""

    image_loss: bool = option(True, "Use the supervised contrastive loss (Eq. 1).")
    text_loss: bool = option(True, "Use the text loss (Eq. 2).")
    prototype_loss: bool = option(True, "Use the prototype loss (Eq. 3).")
    losses: Literal["summed", "joint"] = option(
        "summed", "Three terms (paper), or one over views, text and prototypes (released code)."
    )
    temperature: float = option(0.07, "The losses' temperature.", at_least=0.001)
    prototype_warmup: int = option(11, "Epochs before the prototype loss starts.", at_least=0)
    head_width: int = option(2048, "The head's hidden width.", at_least=1, at_most=16384)
    train_head: bool = option(
        True, "Train the head along with a last block (paper), or leave it random (released code)."
    )
    features: Literal["backbone", "head"] = option(
        "backbone",
        "Cluster the tuned backbone's output (paper), or the head's (released code). "
        "Without a last block to tune, it is always the head's.",
    )

    def __post_init__(self) -> None:
        if not (self.image_loss or self.text_loss or self.prototype_loss):
            raise UsageError("Keep one of image_loss, text_loss and prototype_loss on.")

    def needs(self) -> Needs:
        return Needs(self.tune == "last-block", self.views, self if self.text_loss else None)

    def learn(self, support: Support) -> tuple[Network, Tensor]:
        """The trained network, and the support images whose plain view it has never seen."""
        trained, unseen = _set_aside(support)
        width = WIDTH_WITHOUT_TEXT if support.text is None else support.text.shape[1]
        head = perceptron(support.width, self.head_width, self.head_width, width)
        head.append(UnitLength())
        network = support.network(head.requires_grad_(self.train_head or not support.has_tail))
        warmup = self.prototype_warmup if self.image_loss or self.text_loss else 0
        loss = SynCLoss(
            (len(support.class_names), width),
            images=self.image_loss,
            text=support.text,
            prototypes_from=warmup if self.prototype_loss else None,
            joint=self.losses == "joint",
            temperature=self.temperature,
        )
        self.train(network, loss, support, trained)
        if self.features == "backbone" and support.has_tail:
            network.head = UnitLength()
        return network, unseen


def _set_aside(support: Support) -> tuple[Tensor, Tensor]:
    """The images to train on, and those to fit thresholds on.

    Thresholds fitted on memorised inputs reject everything. With augmented views, the plain ones
    are unseen. Without, a third of each class of six or more is kept out of training.
    """
    everything, labels = torch.arange(len(support)), support.labels.cpu()
    if support.views:
        return everything, everything
    unseen = torch.zeros(len(support), dtype=torch.bool)
    for label in range(len(support.class_names)):
        if len(members := everything[labels == label]) >= 6:
            unseen[members[torch.randperm(len(members))[: max(3, len(members) // 3)]]] = True
    return everything[~unseen], everything[unseen]
