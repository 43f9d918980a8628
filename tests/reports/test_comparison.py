import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_rel

from openbench import UsageError
from openbench.reports.comparison import compare, difference

SCORES = st.integers(0, 1000).map(lambda tenths: tenths / 10)


@given(st.lists(st.tuples(SCORES, SCORES), min_size=1, max_size=10))
def test_the_interval_is_scipys(pairs):
    pairs += [(0, 100.5)]  # so that the differences vary
    expected = ttest_rel(*zip(*pairs, strict=True)).confidence_interval(0.95)
    assert difference(pairs).interval == pytest.approx(tuple(expected), abs=1e-6)


@pytest.fixture
def runs(record):
    def make(method, scores, **setting):
        setting = record().setting | setting
        return [
            record(score, id=f"{method}{seed}{setting}", method=method, seed=seed, setting=setting)
            for seed, score in scores.items()
        ]

    return make


def test_only_shared_seeds_of_one_setting_are_paired(runs):
    records = runs("a", {0: 10, 1: 21, 2: 99}) + runs("b", {1: 18, 0: 9, 3: 0})
    (found,) = compare(records + runs("b", {0: 0}, order="file"), "a", "b", "blobs.npz")
    assert found.seeds == [0, 1]
    # Differences of 1 and 3: a mean of 2, a standard error of 1, and t = 12.706.
    assert found.table().rows[0] == ["All", "15.5", "13.5", "+2.0", "-10.7 to +14.7"]


def test_a_metric_that_one_seed_lacks_is_not_compared(runs):
    records = runs("a", {0: 10, 1: None}) + runs("b", {0: 9, 1: 9})
    assert list(compare(records, "a", "b", "blobs.npz")[0].metrics) == ["seconds"]


def test_only_the_oracle_may_differ_and_the_table_says_so(runs):
    first = runs("a", {0: 10})
    (found,) = compare(first + runs("b", {0: 9}, oracle="x", budget=9), "a", "b", "blobs.npz")
    assert "oracles differ" in found.table().note
    assert found.metrics["all"].interval is None
    with pytest.raises(UsageError, match="share no setting"):
        compare(first + runs("b", {0: 9}, oracle="x", order="file"), "a", "b", "blobs.npz")


def test_rows_are_named_as_the_leaderboard_names_them(cli, leader, blobs):
    cli("run", leader, blobs, "--seeds", "0-1", "--sweep", "radius=3,1000")
    (found,) = cli.json("compare", leader, f"{leader} radius=1000", "--on", blobs, "--json")
    assert found["metrics"]["clusters"]["difference"] == 6 - 3
    assert "Did you mean" in cli.refusal("compare", leader, "leader.py:Leder", "--on", blobs)
    assert "Nothing has run" in cli.refusal("compare", "a", "b", "--on", "pets")
