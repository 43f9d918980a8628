import pytest
import torch
from torch.nn.functional import cross_entropy, normalize

from openbench_plugins.sync.alignment import Aligner, covariance_factor


@pytest.mark.parametrize("images", [2, 5, 40])
def test_the_factor_gives_the_covariance(images):
    features = torch.randn(images, 8)
    factor = covariance_factor(features)
    torch.testing.assert_close(factor.T @ factor, features.T.cov())
    assert len(factor) <= 8


def test_samples_have_each_clusters_mean_and_covariance_with_the_ridge():
    torch.manual_seed(0)
    classes = [0.005 * torch.randn(3, 6), torch.zeros(1, 6)]
    means, shapes = torch.randn(3, 6), [0, 1, 0]
    aligner = Aligner([covariance_factor(c) for c in classes], False, seed=0)
    batches = [batch for _ in range(100) for batch in aligner.batches(means, shapes)]
    samples, labels = map(torch.cat, zip(*batches, strict=True))
    assert len(batches) == 300
    assert labels.bincount().tolist() == [12800] * 3
    for cluster, covariance in enumerate([classes[0].T.cov(), 0, classes[0].T.cov()]):
        own, expected = samples[labels == cluster], covariance + 1e-5 * torch.eye(6)
        torch.testing.assert_close(own.mean(dim=0), means[cluster], atol=3e-4, rtol=0)
        assert (own.T.cov() - expected).norm() < 0.06 * expected.norm()


@pytest.mark.parametrize("normalised", [False, True])
def test_alignment_is_torchs_sgd_on_the_same_samples(normalised):
    torch.manual_seed(0)
    factors = [covariance_factor(0.1 * torch.randn(9, 16)) for _ in range(4)]
    means, shapes = normalize(torch.randn(7, 16)), [0, 1, 2, 3, 1, 1, 0]
    ours = means.clone()
    Aligner(factors, normalised, seed=3).align(ours, means, shapes, epochs=4)

    rows, sampler = means.clone().requires_grad_(), Aligner(factors, normalised, seed=3)
    optimiser = torch.optim.SGD([rows], 1e-3, momentum=0.9, weight_decay=5e-5)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 4, eta_min=1e-6)
    for _ in range(4):
        for samples, labels in sampler.batches(means, shapes):
            logits = samples @ rows.T
            optimiser.zero_grad()
            cross_entropy(normalize(logits) if normalised else logits, labels).backward()
            optimiser.step()
        schedule.step()
    assert (ours - means).abs().max() > 1e-3
    torch.testing.assert_close(ours, rows.detach(), atol=1e-6, rtol=0)
