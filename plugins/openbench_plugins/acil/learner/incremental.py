"""The paper's class-incremental learner."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from openbench.api import Backbone, Classifier, Examples, Items, Learner, UsageError, option, track
from openbench_plugins.acil.learner.head import Head
from openbench_plugins.acil.learner.sampling import in_batches, oversample
from openbench_plugins.acil.learner.schedules import backbone_share, head_share
from openbench_plugins.acil.learner.stopping import Stopping
from openbench_plugins.acil.learner.tuning import augmented_features, plain_features

LENGTHS = 4, 64  # of the features that the paper's rates and penalty suit


@dataclass
class Incremental(Learner):
    """A latent layer and a growing output layer, trained on class-balanced epochs.

    A round that finds no class goes on from the last weights. After one that does, `frozen` starts
    a new head on cached features, `reload` starts the pretrained backbone and a new head, and
    `continuous` keeps both and adds outputs. The last two train the whole backbone.

    Cached features that are far longer or shorter than a ResNet's are scaled for training.
    """

    setting: Literal["frozen", "continuous", "reload"] = option(
        "frozen", "The paper's Frozen, Both-Continuous or Both-Reload."
    )
    latent: int = option(256, "The latent layer's width.", at_least=1, at_most=65_536)
    slots: int = option(20, "Items of each class in an epoch.", at_least=1, at_most=10_000)
    batch_size: int = option(64, "Items in a training step.", at_least=2)
    epochs: int = option(300, "The most epochs in a round.", at_least=1)
    lr: float = option(0.0015, "Adam's first rate for the head.", at_least=0)
    backbone_lr: float = option(1.5e-4, "Adam's peak rate for the backbone.", at_least=0)
    weight_decay: float = option(0.005, "Adam's L2 penalty.", at_least=0)
    folds: int = option(5, "K: each epoch holds out the next of these folds.", at_least=2)
    warmup: int = option(5, "Epochs before validation starts.", at_least=0)
    patience: int = option(6, "Epochs without progress that end a round.", at_least=1)
    watch: Literal["loss", "accuracy"] = option("loss", "What counts as progress in validation.")

    def __post_init__(self) -> None:
        self._head: Head | None = None
        self._backbone: Backbone | None = None
        self._gain = 1.0

    def fit(self, known: Examples, validation: Examples | None) -> Classifier:
        if not (self._head or self.tunes_backbone):
            length = float(known.items.features.norm(dim=1).mean()) or 1.0
            self._gain = min(max(length, LENGTHS[0]), LENGTHS[1]) / length
        head = self._grown(known)
        epochs = self._train(head, known, validation) if head.output.out_features > 1 else 0
        if self._backbone:
            self._backbone.eval().requires_grad_(False).zero_grad()
        head.zero_grad()
        trained = deepcopy(head)
        trained.latent.weight.mul_(self._gain)
        return Classifier(trained.latent, trained.output, self._backbone, epochs)

    def _grown(self, known: Examples) -> Head:
        classes, last = int(known.labels.max()) + 1, self._head
        if last and last.output.out_features == classes:
            return last
        keep = last if self.setting == "continuous" else None
        if self.tunes_backbone and not keep:
            self._backbone = known.items.pictures.backbone()
        width = self._backbone.width if self._backbone else known.items.features.shape[1]
        self._head = Head(width, self.latent, classes).to(known.items.device)
        if keep:
            self._head.inherit(keep)
        return self._head

    def _train(self, head: Head, known: Examples, validation: Examples | None) -> int:
        parts = [head, self._backbone.requires_grad_()] if self._backbone else [head]
        groups = [{"params": list(part.parameters())} for part in parts]
        optimiser = torch.optim.Adam(groups, weight_decay=self.weight_decay, fused=True)
        stopping = Stopping(nn.ModuleList(parts), self.watch, self.patience)
        folds = min(self.folds, len(known.ids))
        fold = torch.randperm(len(known.ids)).to(known.ids.device) % folds
        epochs = range(self.epochs)
        for epoch in track(epochs, "Tuning") if self._backbone else epochs:
            optimiser.param_groups[0]["lr"] = self.lr * head_share(epoch)
            for group in optimiser.param_groups[1:]:
                group["lr"] = self.backbone_lr * backbone_share(epoch, self.epochs)
            held = fold == epoch % folds
            self._epoch(head, optimiser, known if validation else _some(known, ~held))
            if epoch >= self.warmup and stopping.over(
                *self._validate(head, validation or _some(known, held))
            ):
                break
        stopping.restore()
        if not all(weights.isfinite().all() for weights in head.parameters()):
            raise UsageError(
                "Training diverged. Lower the rate (-o lr=...), or scale the features."
            )
        return epoch + 1

    def _epoch(self, head: Head, optimiser: torch.optim.Optimizer, training: Examples) -> None:
        for batch in in_batches(oversample(training.labels, self.slots), self.batch_size):
            ids, labels = training.ids[batch], training.labels[batch]
            if self._backbone:
                self._backbone.zero_grad()
                features = augmented_features(self._backbone, training.items, ids)
                features.backward(head.backward(features.detach(), labels) @ head.latent.weight)
            else:
                head.backward(self._cached(training.items, ids), labels)
            optimiser.step()

    def _validate(self, head: Head, held: Examples) -> tuple[float, float]:
        if self._backbone:
            logits = head(plain_features(self._backbone, held.items, held.ids))
        else:
            logits = head(self._cached(held.items, held.ids))
        accuracy = (logits.argmax(dim=1) == held.labels).double().mean()
        return float(cross_entropy(logits, held.labels)), float(accuracy)

    def _cached(self, items: Items, ids: Tensor) -> Tensor:
        return items.features.index_select(0, ids).mul_(self._gain)


def _some(examples: Examples, chosen: Tensor) -> Examples:
    return Examples(examples.items, examples.ids[chosen], examples.labels[chosen])
