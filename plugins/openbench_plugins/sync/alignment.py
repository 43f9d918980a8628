"""Classifier alignment (section 3.2.2): train the rows on samples from each cluster's Gaussian."""

import math
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

RIDGE = 1e-5
SAMPLES = BATCH = 128  # samples a cluster in each epoch, and samples a step
RATE, FINAL_RATE, MOMENTUM, WEIGHT_DECAY = 1e-3, 1e-6, 0.9, 5e-5
NOISE_BANK = 1 << 20


def covariance_factor(features: Tensor) -> Tensor:
    """A matrix F of at most min(images, width) rows whose FᵀF is the unbiased covariance."""
    centred = (features - features.mean(dim=0)) / math.sqrt(max(len(features) - 1, 1))
    return centred if len(centred) <= centred.shape[1] else torch.linalg.qr(centred, mode="r").R


class Aligner:
    """Samples without factorising a covariance, and steps without building a graph."""

    def __init__(self, factors: Sequence[Tensor], normalise_logits: bool, seed: int) -> None:
        self.factors, self.normalise_logits = factors, normalise_logits
        self.device, self.width = factors[0].device, factors[0].shape[1]
        self.random = torch.Generator(self.device).manual_seed(seed)
        # The ridge's noise costs as much to draw as a step does. A window at a random place in
        # one long draw has the same distribution.
        self.noise = factors[0].new_empty(NOISE_BANK + SAMPLES * self.width)
        self.noise.normal_(std=math.sqrt(RIDGE), generator=self.random)

    def align(self, rows: Tensor, means: Tensor, shapes: Sequence[int], epochs: int) -> None:
        """Update `rows` in place. Cluster k has the covariance of the known class `shapes[k]`."""
        velocity = torch.zeros_like(rows)
        for epoch in range(epochs):
            rate = FINAL_RATE + (RATE - FINAL_RATE) * (1 + math.cos(math.pi * epoch / epochs)) / 2
            for samples, labels in self.batches(means, shapes):
                self.step(rows, velocity, samples, labels, rate)

    def batches(self, means: Tensor, shapes: Sequence[int]) -> Iterator[tuple[Tensor, Tensor]]:
        """One epoch of shuffled samples from N(mean, FᵀF + ridge), with their clusters."""
        samples = means.new_empty(len(means), SAMPLES, self.width)
        starts = torch.randint(NOISE_BANK, (len(means),), generator=self.random, device=self.device)
        for out, mean, shape, start in zip(samples, means, shapes, starts.tolist(), strict=True):
            factor = self.factors[shape]
            mix = torch.randn(SAMPLES, len(factor), generator=self.random, device=self.device)
            torch.add(self.noise[start : start + out.numel()].view_as(out), mean, out=out)
            out.addmm_(mix, factor)
        order = torch.randperm(len(means) * SAMPLES, generator=self.random, device=self.device)
        flat = samples.flatten(0, 1)
        for index, labels in zip(order.split(BATCH), (order // SAMPLES).split(BATCH), strict=True):
            yield flat.index_select(0, index), labels

    def step(
        self, rows: Tensor, velocity: Tensor, samples: Tensor, labels: Tensor, rate: float
    ) -> None:
        """One step of SGD with momentum on the cross-entropy."""
        logits = samples @ rows.T
        if self.normalise_logits:
            length = torch.linalg.vector_norm(logits, dim=1, keepdim=True).clamp_(min=1e-12)
            logits /= length
        error = logits.softmax(dim=1).scatter_(1, labels[:, None], -1.0, reduce="add")
        if self.normalise_logits:
            along = torch.linalg.vecdot(error, logits)[:, None]
            error.addcmul_(logits, along, value=-1).div_(length)
        velocity.addmm_(error.T, samples, beta=MOMENTUM, alpha=1 / len(samples))
        velocity.add_(rows, alpha=WEIGHT_DECAY)
        rows.add_(velocity, alpha=-rate)
