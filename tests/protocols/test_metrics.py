from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from openbench.protocols.metrics import stream_metrics

streams = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=30).map(
    lambda pairs: np.array(pairs).T
)


def test_a_case_worked_by_hand():
    # Cluster 0 holds three of known class 0 and two of novel class 2; only greedy counts both.
    labels = np.array([0, 0, 0, 1, 1, 2, 2, 2, 3, 3])
    predictions = np.array([0, 0, 0, 7, 7, 0, 0, 5, 8, 9])
    assert stream_metrics(labels, predictions, labels < 2, 4, 9) == {
        **{"all": 70, "old": 100, "new": 40},
        **{"greedy_all": 80, "greedy_old": 100, "greedy_new": 60},
        **{"known_accuracy": 60, "clusters": 5, "queries": 4, "comparisons": 9},
    }


def test_a_stream_without_novel_items_has_no_new_score():
    metrics = stream_metrics(np.array([0, 1]), np.array([1, 0]), np.array([True, True]))
    assert (metrics["all"], metrics["new"], metrics["known_accuracy"]) == (100, None, 0)


@given(streams)
def test_strict_is_the_best_of_all_matchings(stream):
    labels, predictions = stream
    best = max((np.array(p)[labels] == predictions).mean() for p in permutations(range(5), 4))
    metrics = stream_metrics(labels, predictions, labels < 2)
    assert metrics["all"] == pytest.approx(100 * best)
    assert metrics["greedy_all"] >= metrics["all"]


@given(streams, st.permutations([-5, 0, 3, 10**12, 8]))
def test_renaming_clusters_changes_no_matched_score(stream, names):
    labels, predictions = stream
    before = stream_metrics(labels, predictions, labels < 2)
    after = stream_metrics(labels, np.array(names)[predictions], labels < 2)
    assert {**before, "known_accuracy": 0} == {**after, "known_accuracy": 0}


def test_a_large_stream_agrees_with_the_dense_solver():
    random = np.random.default_rng(0)
    labels = random.integers(200, size=20_000)
    predictions = np.where(
        random.random(20_000) < 0.3, labels // 2, random.integers(900, size=20_000)
    )
    counts = np.zeros((900, 200))
    np.add.at(counts, (predictions, labels), 1)
    best = counts[linear_sum_assignment(counts, maximize=True)].sum()
    assert stream_metrics(labels, predictions, labels < 100)["all"] == pytest.approx(best / 200)
