from itertools import permutations
from statistics import fmean, pstdev

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import auc, precision_recall_curve, roc_auc_score

from openbench.protocols.pool.baseline import random_coverage, random_labels
from openbench.protocols.pool.ranking import areas, ranked
from openbench.protocols.pool.rounds import Pool


@given(st.lists(st.integers(1, 4), min_size=1, max_size=4).filter(lambda sizes: sum(sizes) < 8))
def test_the_baseline_is_the_mean_over_every_order(sizes):
    orders = set(permutations(np.repeat(range(len(sizes)), sizes).tolist()))
    for drawn in range(1, sum(sizes) + 1):
        found = [len(set(order[:drawn])) for order in orders]
        expected = pytest.approx((fmean(found), pstdev(found)), abs=1e-5)
        assert random_coverage(np.array(sizes), drawn) == expected
    for classes in range(1, len(sizes) + 1):
        hits = [sorted(map(order.index, set(order)))[classes - 1] + 1 for order in orders]
        assert random_labels(tuple(sizes), classes) == pytest.approx(fmean(hits), abs=1e-4)


def test_the_baseline_of_a_large_pool_is_what_shuffles_give():
    sizes = (2000 / np.arange(1, 601)).astype(int)
    labels, random = np.repeat(range(600), sizes), np.random.default_rng(0)
    firsts = np.sort([np.unique(random.permutation(labels), True)[1] + 1 for _ in range(400)])
    for classes in (540, 570, 594, 600):
        hits = firsts[:, classes - 1]
        assert abs(random_labels(tuple(sizes), classes) - hits.mean()) < 4 * hits.std() / 20
    assert random_labels((1,) * 3000, 2700) == pytest.approx(2700)


def test_metrics_by_hand():
    # Ten classes; the rounds of four labels find 2, 3 and 4 of them.
    nothing = np.full(3, np.nan)
    trace = {
        "labels": np.array([0, 0, 1, 0, 2, 3, 0, 4, 5, 6, 7, 8]),
        "wrong": np.zeros(12, bool),
        "ends": np.array([4, 8, 12]),
        "sizes": np.array([11, *[1] * 9]),
        "test_accuracy": np.array([10.0, 20, 30]),
        "train_accuracy": nothing,
        "epochs": nothing,
        "rivals": np.array([], str),
        "rival_classes": np.zeros((3, 0)),
    }
    metrics, curves = Pool.score(trace), Pool.curves(trace)
    assert (metrics["labels_90"], metrics["labels_95"], metrics["saving_95"]) == (12, None, None)
    assert metrics["saving_90"] == pytest.approx(100 * (1 - 12 / metrics["random_labels_90"]))
    assert (metrics["coverage"], metrics["effort"], metrics["test_accuracy"]) == (90, 60, 30)
    assert curves["new_classes"] == [2, 3, 4]
    assert curves["coverage"] == [20, 50, 90]
    assert "epochs" not in curves

    trace["labels"] = np.array([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 0])
    metrics = Pool.score(trace)
    assert [metrics[f"labels_{n}"] for n in (90, 95, 100)] == [9, 10, 10]
    assert [metrics[f"interpolated_labels_{n}"] for n in (90, 95, 100)] == [10, 11, 12]


@given(st.lists(st.tuples(st.integers(0, 6), st.booleans()), min_size=1, max_size=40))
def test_areas_are_scikit_learns_with_ties(items):
    scores, novel = map(np.array, zip(*items, strict=True))
    ours = areas(ranked(torch.tensor(scores).double(), novel)[1])
    if len(set(novel)) == 1:
        assert ours == {"auroc": None, "aupr": None}
    else:
        precision, recall, _ = precision_recall_curve(novel, scores)
        precision[-1] = precision[-2]  # no change, unless the highest scores tie
        theirs = {"auroc": roc_auc_score(novel, scores), "aupr": auc(recall, precision)}
        assert ours == pytest.approx({name: 100 * area for name, area in theirs.items()})
