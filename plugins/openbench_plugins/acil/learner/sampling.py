"""Which labelled items an epoch trains on."""

import torch
from torch import Tensor


def oversample(labels: Tensor, slots: int) -> Tensor:
    """Positions in `labels`: `slots` sweeps over the classes, each taking every class's next item.

    The classes and each class's items are shuffled first. A class that runs out starts again.
    """
    shuffled = torch.randperm(len(labels)).to(labels.device)
    by_class = shuffled[labels[shuffled].argsort(stable=True)]
    sizes = labels.unique(return_counts=True)[1]
    classes = torch.randperm(len(sizes)).to(labels.device)
    starts, sweeps = sizes.cumsum(0) - sizes, torch.arange(slots, device=labels.device)[:, None]
    return by_class[starts[classes] + sweeps % sizes[classes]].flatten()


def in_batches(positions: Tensor, size: int) -> tuple[Tensor, ...]:
    """A last batch of one is left out, since batch normalisation cannot train on it."""
    alone = len(positions) > size and len(positions) % size == 1
    return positions[: len(positions) - alone].split(size)
