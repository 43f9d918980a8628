"""Classifier alignment (section 3.2.2): train the rows on samples from each cluster's Gaussian.

The released procedure takes one small SGD step for each cluster in each epoch. Those steps move the
rows by about a hundredth, so here they all use the gradient at the start of the epoch. It differs
from theirs by far less than the samples' own noise. That makes two savings possible:

- A sample is a mixture of a few basis vectors: its cluster's mean, and the centred features of the
  class whose covariance it has. Its logits are the same mixture of theirs, so no sample is formed.
- The steps of an epoch, momentum included, sum in closed form.
"""

import math
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

SAMPLES = 128  # from each cluster in each epoch, and in each step
RATE, FINAL_RATE, MOMENTUM, WEIGHT_DECAY = 1e-3, 1e-6, 0.9, 5e-5
GROUP = 8  # clusters whose logits stay in the processor's cache together


def covariance_factor(features: Tensor) -> Tensor:
    """A matrix F of at most min(images, width) rows whose FᵀF is the unbiased covariance."""
    centred = (features - features.mean(dim=0)) / math.sqrt(max(len(features) - 1, 1))
    return centred if len(centred) <= centred.shape[1] else torch.linalg.qr(centred, mode="r").R


class Aligner:
    """Holds the known classes' covariances. Cluster k has that of the class `shapes[k]`."""

    def __init__(self, factors: Sequence[Tensor], normalise_logits: bool, seed: int) -> None:
        self.factors, self.normalise_logits = torch.cat(list(factors)), normalise_logits
        self.device = self.factors.device
        places = torch.arange(len(self.factors), device=self.device)
        self.places = places.split([len(factor) for factor in factors])
        self.random = torch.Generator(self.device).manual_seed(seed)

    def align(self, rows: Tensor, means: Tensor, shapes: Sequence[int], epochs: int) -> None:
        """Update `rows` in place."""
        steps, velocity = len(rows), torch.zeros_like(rows)
        left = MOMENTUM**steps  # of the velocity that an epoch starts with, by its end
        carried = MOMENTUM * (1 - left) / (1 - MOMENTUM)  # the same, summed over the steps
        for epoch in range(epochs):
            rate = FINAL_RATE + (RATE - FINAL_RATE) * (1 + math.cos(math.pi * epoch / epochs)) / 2
            terminal = (self.gradient(rows, means, shapes) + WEIGHT_DECAY * rows) / (1 - MOMENTUM)
            rows -= rate * (carried * velocity + (steps - carried) * terminal)
            velocity = terminal.lerp(velocity, left)

    def gradient(self, rows: Tensor, means: Tensor, shapes: Sequence[int]) -> Tensor:
        """Of the mean cross-entropy over one epoch's samples."""
        basis = torch.cat([self.factors, means])
        projected = basis @ rows.T
        errors = torch.zeros_like(projected)
        for mixtures, used, labels in self.draw(shapes):
            local = projected[used]
            if self.normalise_logits:
                squared = torch.linalg.vecdot(mixtures @ (local @ local.T), mixtures)
                mixtures = mixtures * squared.clamp_(min=1e-24).rsqrt_()[:, None]
            logits = mixtures @ local
            error = logits.softmax(dim=1).scatter_(1, labels[:, None], -1.0, reduce="add")
            pull = mixtures.T @ error
            if self.normalise_logits:  # a change along the logits is normalised away
                along = error.mul_(logits).sum(dim=1)
                pull.addmm_((mixtures.T * along) @ mixtures, local, alpha=-1)
            errors.index_add_(0, used, pull)
        return errors.T @ basis / (len(rows) * SAMPLES)

    def draw(self, shapes: Sequence[int]) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """One epoch's samples in groups: mixtures, the basis rows that they mix, and clusters."""
        owners = torch.tensor(shapes, device=self.device)
        members = owners.argsort(stable=True).split(
            owners.bincount(minlength=len(self.places)).tolist()
        )
        whose = torch.eye(GROUP, device=self.device).repeat_interleave(SAMPLES, dim=0)
        for places, sharing in zip(self.places, members, strict=True):
            for clusters in sharing.split(GROUP):
                size = (len(clusters) * SAMPLES, len(places))
                spread = torch.randn(size, generator=self.random, device=self.device)
                yield (
                    torch.cat([spread, whose[: len(spread), : len(clusters)]], dim=1),
                    torch.cat([places, len(self.factors) + clusters]),
                    clusters.repeat_interleave(SAMPLES),
                )
