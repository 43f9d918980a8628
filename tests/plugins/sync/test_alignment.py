import pytest
import torch
from torch.distributions import MultivariateNormal
from torch.nn.functional import cross_entropy, normalize

from openbench_plugins.sync.alignment import Aligner, covariance_factor

both_losses = pytest.mark.parametrize("normalised", [False, True])


def problem(clusters, spread=0.15):
    torch.manual_seed(0)
    classes = [spread * torch.randn(images, 16) for images in (1, 9, 30)]
    means = normalize(torch.randn(clusters, 16) + 0.7)
    return classes, means, [min(k, 1 + k % 2) for k in range(clusters)]


def aligner(classes, normalised=False):
    return Aligner([covariance_factor(members) for members in classes], normalised, seed=0)


def samples_of(aligner, means, shapes):
    basis = torch.cat([aligner.factors, means])
    groups = [(mixtures @ basis[used], labels) for mixtures, used, labels in aligner.draw(shapes)]
    return [torch.cat(part) for part in zip(*groups, strict=True)]


def loss(rows, samples, labels, normalised):
    logits = samples @ rows.T
    return cross_entropy(normalize(logits) if normalised else logits, labels)


def literal(classes, means, shapes, normalised, ridge):
    """The update of the released procedure: a step for each batch of 128 shuffled samples."""
    covariances = [members.T.cov(correction=min(len(members) - 1, 1)) for members in classes]
    gaussians = MultivariateNormal(means, torch.stack(covariances)[shapes] + ridge * torch.eye(16))
    rows, labels = means.clone().requires_grad_(), torch.arange(len(means)).repeat(128)
    optimiser = torch.optim.SGD([rows], 1e-3, momentum=0.9, weight_decay=5e-5)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 5, eta_min=1e-6)
    for _ in range(5):
        samples = gaussians.sample((128,)).flatten(0, 1)
        for batch in torch.randperm(len(samples)).split(128):
            optimiser.zero_grad()
            loss(rows, samples[batch], labels[batch], normalised).backward()
            optimiser.step()
        schedule.step()
    return rows.detach() - means


def test_samples_have_each_clusters_mean_and_covariance():
    classes, means, shapes = problem(20)
    sampler = aligner(classes)
    epochs = [samples_of(sampler, means, shapes) for _ in range(60)]
    samples, labels = map(torch.cat, zip(*epochs, strict=True))
    assert labels.bincount().tolist() == [60 * 128] * 20
    assert (samples[labels == 0] == means[0]).all()  # a class of one image has no spread
    for cluster in (1, 2, 19):
        own, expected = samples[labels == cluster], classes[shapes[cluster]].T.cov()
        torch.testing.assert_close(own.mean(dim=0), means[cluster], atol=0.01, rtol=0)
        assert (own.T.cov() - expected).norm() < 0.06 * expected.norm()


@both_losses
def test_the_gradient_is_autograds_on_the_same_samples(normalised):
    classes, means, shapes = problem(20)
    rows = (means + 0.1 * torch.randn_like(means)).requires_grad_()
    loss(rows, *samples_of(aligner(classes), means, shapes), normalised).backward()
    ours = aligner(classes, normalised).gradient(rows.detach(), means, shapes)
    torch.testing.assert_close(ours, rows.grad, atol=1e-6, rtol=0)


@both_losses
@pytest.mark.parametrize("clusters", [5, 60])
@pytest.mark.parametrize(("spread", "ridge", "within"), [(0, 1e-10, 0.02), (0.15, 1e-5, 0.08)])
def test_the_update_is_the_released_procedures(normalised, clusters, spread, ridge, within):
    classes, means, shapes = problem(clusters, spread)
    first, second = (literal(classes, means, shapes, normalised, ridge) for _ in range(2))
    rows = means.clone()
    aligner(classes, normalised).align(rows, means, shapes, epochs=5)
    apart = (rows - means - first).norm()
    assert apart < within * first.norm()
    assert apart < 1.5 * (first - second).norm()  # as near as it comes to itself
