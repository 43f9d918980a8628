"""Against the literal Normal-Inverse-Wishart formulas, with SciPy's Student-t."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file
from scipy.stats import multivariate_t

import openbench
from openbench.api import Item
from openbench_plugins.clustering.dp_boa import DPBOA, RIDGE


class Literal:
    def __init__(self, features, labels, alpha):
        self.members = [list(features[labels == c]) for c in range(labels.max() + 1)]
        self.alpha, self.d = alpha, features.shape[1]
        sizes = np.bincount(labels)
        means = np.array([np.mean(some, axis=0) for some in self.members])
        centred = features - means[labels]
        within = centred.T @ centred / (len(features) - len(means))
        within += RIDGE * within.diagonal().mean() * np.eye(self.d)
        n0 = min(sizes.mean() / 2, 50)
        self.mu, self.nu, self.psi = features.mean(axis=0), n0 + self.d + 1, n0 * within
        self.kappa = 1 / (np.cov(means.T).trace() / within.trace() - np.mean(1 / sizes))

    def predictive(self, members, z):
        n = len(members)
        mean = np.mean(members, axis=0) if n else self.mu
        centred = np.reshape(members, (n, self.d)) - mean
        kappa, freedom = self.kappa + n, self.nu + n - self.d + 1
        shift = np.outer(mean - self.mu, mean - self.mu)
        psi = self.psi + centred.T @ centred + self.kappa * n / kappa * shift
        centre = (self.kappa * self.mu + n * mean) / kappa
        return multivariate_t(centre, psi * (kappa + 1) / (kappa * freedom), freedom).logpdf(z)

    def assign(self, z):
        clusters = [*self.members, []]
        scores = [np.log(len(some) or self.alpha) + self.predictive(some, z) for some in clusters]
        clusters[np.argmax(scores)].append(z)
        self.members = [some for some in clusters if some]
        return np.array(scores)


@given(seed=st.integers(0, 10**6), width=st.integers(2, 7), alpha=st.sampled_from([1e-9, 0.1, 5]))
def test_every_score_and_decision_is_the_literal_one(seed, width, alpha):
    random = np.random.default_rng(seed)
    centres = 4 * random.normal(size=(6, width)) + 10
    labels = np.repeat([0, 1, 2], [20, 7, 1])  # more than twice the width, and a single image
    support = centres[labels] + random.normal(size=(28, width))
    literal, ours = Literal(support, labels, alpha), DPBOA(alpha=alpha)
    ours.start(torch.tensor(support), torch.tensor(labels))
    whitening = np.linalg.slogdet(literal.psi)[1] / 2
    for z in centres[random.integers(6, size=25)] + random.normal(size=(25, width)):
        scores = ours.clusters.scores(ours.whitened(torch.tensor(z))).numpy() - whitening
        assert scores == pytest.approx(expected := literal.assign(z), abs=1e-6)
        assert ours.assign(Item(0, torch.tensor(z))) == expected.argmax()


def test_float32_holds_over_a_long_stream():
    random = np.random.default_rng(0)
    labels = random.integers(5, size=2000)
    features = torch.tensor(
        3 * random.normal(size=(5, 24))[labels] + random.normal(size=(2000, 24))
    )
    known, ends = np.flatnonzero(labels < 3)[:90], []
    for values in (features, features.float()):
        method = DPBOA()
        method.start(values[known], torch.tensor(labels[known]))
        clusters = [method.assign(Item(0, z)) for z in values]
        ends.append((clusters, method.clusters.scores(method.whitened(values[0]))))
    assert ends[0][0] == ends[1][0]
    torch.testing.assert_close(ends[0][1], ends[1][1], atol=0.02, rtol=1e-4)


def test_classes_that_are_thousands_of_deviations_apart_keep_their_images():
    torch.manual_seed(0)
    labels = torch.arange(200) % 4
    features = torch.randn(4, 6)[labels] + 1e-4 * torch.randn(200, 6)
    method = DPBOA()
    method.start(features[:40], labels[:40])
    assert [method.assign(Item(0, z)) for z in features[40:]] == labels[40:].tolist()


def test_directions_without_variance_change_nothing():
    torch.manual_seed(0)
    labels = torch.arange(300) % 5
    features = 3 * torch.randn(5, 6)[labels] + torch.randn(300, 6)
    known, results = (labels < 3) & (torch.arange(300) < 100), []
    for values in (features, features @ torch.randn(6, 40)):
        method = DPBOA(alpha=1)
        method.start(values[known], labels[known])
        results.append([method.assign(Item(0, z)) for z in values])
    assert np.mean(np.equal(*results)) > 0.97  # only κ₀, a ratio of traces, depends on the basis


def test_a_block_rate_of_zero_trains_the_classifier_alone(photos, timm_weights, home):
    encoder = {"encoder": "test_vit", "weights": timm_weights("test_vit"), "image_size": 32}
    queries = []
    for rate in (0, 1):
        openbench.run("dp-boa", photos, epochs=2, block_rate=rate, **encoder)
        newest = max(home.glob("cache/training/*"), key=lambda path: path.stat().st_mtime_ns)
        queries.append(load_file(newest)["network.tail.query"])
    pretrained = load_file(encoder["weights"])["blocks.5.attn.qkv.weight"].chunk(3)[0]
    assert [torch.equal(query, pretrained) for query in queries] == [True, False]


def test_it_finds_well_separated_classes(blobs):
    (record,) = openbench.run("dp-boa", blobs, alpha=1)
    assert record.metrics["all"] > 95
    assert record.training == "frozen"
