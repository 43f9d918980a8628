import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, ward
from sklearn.metrics import adjusted_rand_score
from torch.nn.functional import normalize

import openbench
from openbench.api import Item
from openbench.protocols.metrics import stream_metrics
from openbench.protocols.oracles import SameClass
from openbench_plugins.scout.active import ScoutStreamAL
from openbench_plugins.scout.merging import Groups, merge
from openbench_plugins.scout.stream import ScoutStream
from openbench_plugins.scout.tuning import usual_passes

KNOWN, EACH = 6, 10


def streamed(method, labels, noise=0.7, budget=None):
    """The answers, for classes that are spheres. The first six are known."""
    torch.manual_seed(0)
    truth = torch.cat([torch.arange(KNOWN).repeat(EACH), labels])
    features = torch.randn(int(truth.max()) + 1, 32)[truth] + noise * torch.randn(len(truth), 32)
    features, first = normalize(features), KNOWN * EACH
    method.oracle = SameClass(budget)
    method.oracle.start(lambda item: int(truth[item]), KNOWN, seed=0)
    method.start(features[:first], truth[:first])
    return np.array([method.assign(Item(i, features[i])) for i in range(first, len(truth))])


def scores(method, labels, **how):
    return stream_metrics(labels.numpy(), streamed(method, labels, **how), labels.numpy() < KNOWN)


def shuffled(items, classes):
    return torch.from_numpy(np.random.default_rng(0).integers(classes, size=items))


@given(st.integers(0, 1000), st.integers(2, 60), st.floats(0.1, 5))
def test_merging_is_scipys_ward_clustering(seed, items, tolerance):
    points = torch.from_numpy(np.random.default_rng(seed).normal(size=(items, 4)))
    expected = fcluster(ward(points.numpy()), (2 * tolerance) ** 0.5, "distance")
    assert adjusted_rand_score(expected, merge(Groups.of(points), 0, tolerance)) == 1


def test_known_classes_never_merge_with_each_other():
    points = torch.tensor([[0.0], [0.1], [0.3], [-5.0]])
    assert merge(Groups.of(points), 2, tolerance=100).tolist() == [0, 1, 1, 0]


def test_it_finds_the_classes_and_keeps_the_known_ids():
    result = scores(ScoutStream(), shuffled(600, 12))
    assert result["all"] > 90
    assert result["known_accuracy"] > 95
    assert 12 <= result["clusters"] <= 15


def test_an_answer_does_not_depend_on_what_follows():
    labels = shuffled(300, 12)
    other = torch.cat([labels[:200], labels[200:].flip(0)])
    first, second = (streamed(ScoutStream(), order) for order in (labels, other))
    assert (first[:200] == second[:200]).all()


def test_regrouping_pays():
    labels = shuffled(800, 18)
    plain, whole = (scores(ScoutStream(regrouping=r), labels, noise=1.1) for r in (False, True))
    assert whole["all"] > plain["all"] + 3


def test_memory_stays_bounded_and_a_late_class_is_found():
    early = shuffled(3000, 12)
    early[::50] = 13 + torch.arange(60)  # outliers
    labels = torch.cat([early, shuffled(600, 13)])
    answers = streamed(method := ScoutStream(window=128), labels, noise=0.5)
    assert len(method.memory.items) <= 2 * 128
    assert method.gauges()["live_clusters"] < 20
    late = answers[-400:] == np.bincount(answers[labels == 12]).argmax()
    assert (late == (labels[-400:] == 12).numpy()).mean() > 0.98


def test_questions_pay_and_keep_to_the_budget():
    labels = shuffled(600, 12)
    active = scores(method := ScoutStreamAL(doubt=0.8), labels, noise=1.6, budget=100)
    assert active["all"] > scores(ScoutStream(), labels, noise=1.6)["all"] + 2
    assert 50 < method.oracle.queries <= 100
    assert method.oracle.comparisons <= 3 * method.oracle.queries


def test_without_a_budget_it_is_the_passive_method():
    labels = shuffled(400, 12)
    active = streamed(ScoutStreamAL(window=64), labels, budget=0)
    assert (active == streamed(ScoutStream(window=64), labels)).all()


@pytest.mark.parametrize("passes", [0, 1, None])
def test_it_tunes_the_last_block_or_nothing(photos, timm_weights, passes):
    encoder = {"encoder": "test_vit", "weights": timm_weights("test_vit"), "image_size": 32}
    (record,) = openbench.run("scout-stream", photos, passes=passes, **encoder)
    assert record.training == ("frozen" if passes == 0 else "last block")


@pytest.mark.parametrize(("images", "passes"), [(4, 10), (1498, 10), (8010, 2), (10**6, 1)])
def test_a_larger_support_set_gets_fewer_passes(images, passes):
    assert usual_passes(images) == passes
