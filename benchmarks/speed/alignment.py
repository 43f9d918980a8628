"""One classifier alignment, against the procedure as it is written."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from timing import Job, Row, measure, row

KNOWN, IMAGES, WIDTH, EPOCHS = 100, 15, 384, 5  # as on CUB


def problem(clusters: int, device: str) -> Any:
    import torch
    from torch.nn.functional import normalize

    torch.manual_seed(0)
    means = normalize(torch.randn(clusters, WIDTH) + 0.3).to(device)
    classes = means[:KNOWN, None] + 0.02 * torch.randn(KNOWN, IMAGES, WIDTH).to(device)
    return means, classes, [k % KNOWN for k in range(clusters)]


def literal(clusters: int, device: str) -> Job:
    import torch
    from torch.distributions import MultivariateNormal
    from torch.nn.functional import cross_entropy, normalize

    means, classes, shapes = problem(clusters, device)
    covariances = [c.T.cov() + 1e-5 * torch.eye(WIDTH, device=device) for c in classes]
    labels = torch.arange(clusters, device=device).repeat_interleave(128)

    def job() -> Any:
        weights = means.clone().requires_grad_()
        optimiser = torch.optim.SGD([weights], 1e-3, momentum=0.9, weight_decay=5e-5)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, EPOCHS, 1e-6)
        for _ in range(EPOCHS):
            pairs = zip(means, shapes, strict=True)
            gaussians = (MultivariateNormal(mean, covariances[shape]) for mean, shape in pairs)
            samples = torch.cat([gaussian.sample((128,)) for gaussian in gaussians])
            for batch in torch.randperm(len(samples)).split(128):
                optimiser.zero_grad()
                cross_entropy(normalize(samples[batch] @ weights.T), labels[batch]).backward()
                optimiser.step()
            schedule.step()
        return (weights.detach() - means).cpu().numpy()

    return job


def ours(clusters: int, device: str) -> Job:
    from openbench.features.device import open_device
    from openbench_plugins.sync.alignment import Aligner, covariance_factor

    open_device(device)
    means, classes, shapes = problem(clusters, device)
    aligner = Aligner([covariance_factor(c) for c in classes], normalise_logits=True, seed=0)

    def job() -> Any:
        weights = means.clone()
        aligner.align(weights, means, shapes, EPOCHS)
        return (weights - means).cpu().numpy()

    return job


def rows(nothing: None, device: str) -> Iterator[Row]:
    for clusters in (100, 300, 1000):
        slow, theirs = measure(literal, clusters, device, repeats=1, warm=clusters <= 300)
        fast, mine = measure(ours, clusters, device, repeats=3 if clusters <= 300 else 1)
        apart = np.linalg.norm(theirs - mine) / np.linalg.norm(theirs)
        agreement = f"updates {apart:.1%} apart"
        yield row("Alignment", f"{clusters:,} clusters", "literal", slow, fast, agreement)
