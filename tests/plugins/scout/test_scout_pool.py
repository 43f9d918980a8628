import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.kernel_ridge import KernelRidge
from torch.nn.functional import normalize, one_hot

from openbench.api import Items
from openbench.protocols.pool.labelling import Labelling
from openbench.registry.lookup import lookup
from openbench_plugins.scout import familiarity as module
from openbench_plugins.scout.familiarity import familiarity
from openbench_plugins.scout.pool import Scout


def blobs(sizes, width=64, noise=0.6):
    torch.manual_seed(0)
    labels = torch.arange(len(sizes)).repeat_interleave(torch.tensor(sizes))
    return torch.randn(len(sizes), width)[labels] + noise * torch.randn(len(labels), width), labels


def session(features, labels=None, told=(), **options):
    learner = lookup("learner", "acil").create({})
    labelling = Labelling(Scout(**options), learner, Items.of(features), seed=0)
    if told:
        labelling.tell(told, labels[told].tolist())
    return labelling


def test_familiarity_is_scikit_learns_kernel_ridge_regression():
    features, labels = blobs([30, 10, 1])
    points = normalize(features)
    known, labels = points[::2], labels[::2]
    # Between unit vectors, exp(s (cosine − 1)) is exp(−s/2 × the squared distance).
    ridge = KernelRidge(module.RIDGE, kernel="rbf", gamma=module.SHARPNESS / 2)
    expected = ridge.fit(known.numpy(), one_hot(labels).numpy()).predict(points.numpy()).max(axis=1)
    np.testing.assert_allclose(familiarity(points, known, labels), expected, atol=0.005)


def test_few_landmarks_still_cover_every_class(monkeypatch):
    monkeypatch.setattr(module, "LANDMARKS", 8)
    features, labels = blobs([200, 100, 4, 4, 50], noise=0.3)
    points, seen = normalize(features), labels < 4
    scores = familiarity(points, points[seen], labels[seen])
    assert scores[seen].min() > scores[~seen].max()


def test_the_first_batch_needs_no_labels_and_finds_the_rare_classes():
    features, labels = blobs([400, 200, 100, 5, 5, 5, 5, 5])
    assert labels[session(features).ask(12)].unique().tolist() == list(range(8))


def test_a_hundred_copies_of_an_image_cost_one_label():
    features, labels = blobs([100] * 4 + [5] * 4 + [1])
    features = torch.cat([features, features[-1] + 0.01 * torch.randn(99, 64)])
    labels = torch.cat([labels, labels[-1].repeat(99)])
    told = list(range(0, 400, 5))
    assert sorted(labels[session(features, labels, told).ask(5)].tolist()) == [4, 5, 6, 7, 8]


def test_outliers_come_after_new_classes():
    features, labels = blobs([200] * 4 + [4] * 5 + [1] * 60, width=128)
    told = list(range(0, 800, 10))

    def found(**options):
        return set(labels[session(features, labels, told, **options).ask(5)].tolist())

    assert found() == {4, 5, 6, 7, 8}
    assert len(found(company=0) & {4, 5, 6, 7, 8}) < 3


@given(st.integers(1, 12), st.integers(1, 5), st.integers(1, 5), st.sampled_from([0, 1e-6, 1e6]))
def test_any_pool_is_labelled_to_its_end(items, width, batch, scale):
    torch.manual_seed(items)
    labelling = session(scale * torch.randn(items, width))
    while len(labelling.labels) < items:
        ids = labelling.ask(batch)
        labelling.tell(ids, [i % 3 for i in ids])
    assert sorted(labelling.labels) == list(range(items))


@pytest.mark.parametrize("seed", [0, 1])
def test_it_beats_chance_on_real_digits(cli, seed):
    (record,) = cli.json(
        "run", "scout", "digits-lt", "--encoder", "pixels", "--seeds", seed, "--json"
    )
    assert record["metrics"]["saving_100"] > 30
