"""How well the labelled classes explain an item: kernel ridge regression on one-hot labels."""

import torch
from torch import Tensor

from openbench.api import linear

SHARPNESS, RIDGE = 1.5, 0.15
LANDMARKS = 1024  # or as many as there are classes
BLOCK = 1024


def familiarity(points: Tensor, known: Tensor, labels: Tensor) -> Tensor:
    """Each point's largest output, or 0 if nothing is labelled. All have unit length.

    The outputs are sums of kernels at landmarks. While every labelled point is one, that is exact.
    """
    if not len(known):
        return points.new_zeros(len(points))
    classes = int(labels.max()) + 1
    marks = known[_turns(labels).argsort(stable=True)[: max(LANDMARKS, classes)]]
    across = _kernel(known, marks).double()
    system = RIDGE * _kernel(marks, marks).double().addmm_(across.T, across, alpha=1 / RIDGE)
    system.diagonal().add_(1e-4)  # equal landmarks would make it singular
    targets = across.new_zeros(classes, len(marks)).index_add_(0, labels, across)
    weights = torch.linalg.solve(system, targets.T).T.to(points)
    return torch.cat([linear(_kernel(p, marks), weights).amax(dim=1) for p in points.split(BLOCK)])


def _kernel(rows: Tensor, columns: Tensor) -> Tensor:
    """exp(s (cosine − 1))"""
    offset = columns.new_full([len(columns)], -SHARPNESS)
    return linear(rows, SHARPNESS * columns, offset).exp_()


def _turns(labels: Tensor) -> Tensor:
    """How many items of its class come before each item."""
    ordered, order = labels.sort(stable=True)
    turns = torch.arange(len(labels), device=labels.device) - torch.searchsorted(ordered, ordered)
    return torch.empty_like(turns).scatter_(0, order, turns)
