"""One-to-one matching by votes."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

Ids = NDArray[np.int64]


def best_partners(rows: Ids, columns: Ids, weights: NDArray[np.floating], count: int) -> Ids:
    """For each of `count` rows a column of its own, or −1, such that the most weight is matched.

    Each vote gives a positive weight to one pair of a row and a column.
    """
    width = int(columns.max(initial=-1)) + 1
    worth = sparse.csr_array((weights, (rows, columns)), (count, width))
    # The solver matches every row, so each gets a spare column; it takes 0 for "no edge".
    worth.data += 1
    graph = sparse.hstack([worth, sparse.eye_array(count)])
    _, partners = min_weight_full_bipartite_matching(graph, maximize=True)
    return np.where(partners < width, partners, -1).astype(np.int64)
