import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from openbench.api import best_partners


def test_a_row_gives_up_its_favourite_if_that_matches_more_weight():
    rows, columns = np.array([0, 0, 1]), np.array([7, 8, 7])
    assert best_partners(rows, columns, np.array([5.0, 4, 4]), 3).tolist() == [8, 7, -1]


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 8), st.integers(1, 9))))
def test_it_matches_as_much_weight_as_the_dense_solver(votes):
    rows, columns, weights = np.array(votes, dtype=np.int64).reshape(-1, 3).T
    dense = np.zeros((6, 9))
    np.add.at(dense, (rows, columns), weights)
    partners = best_partners(rows, columns, weights.astype(float), 6)
    matched = np.flatnonzero(partners >= 0)
    assert len(set(partners[matched])) == len(matched)
    best = dense[linear_sum_assignment(dense, maximize=True)].sum()
    assert dense[matched, partners[matched]].sum() == best
