"""The clusters between two reviews, and the ids that they answer to."""

from math import sqrt

import numpy as np
import torch
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching
from torch import Tensor

from openbench_plugins.scout.merging import YOUTH, Groups


class Clusters:
    """Running means. One item is too little work for torch, whose calls cost more than NumPy's."""

    def __init__(self, groups: Groups, ids: Tensor, room: int) -> None:
        spare = Groups(torch.zeros(room, groups.sums.shape[1]), torch.zeros(room))
        self.ids: list[int] = ids.tolist()
        self._sums, self._sizes = (padded := groups + spare).sums.numpy(), padded.sizes.numpy()
        self._prototypes = padded.prototypes.numpy()

    def likeness(self, point: np.ndarray) -> np.ndarray:
        return self._prototypes[: len(self.ids)] @ point

    def add(self, cluster: int, point: np.ndarray) -> None:
        """To one of them, or to the next free one, which has no id yet."""
        if cluster == len(self.ids):
            self.ids.append(-1)
        total = self._sums[cluster]
        total += point
        self._sizes[cluster] += 1
        squared_length = max(total @ total, 1e-12)
        self._prototypes[cluster] = total * sqrt(
            (1 + YOUTH / self._sizes[cluster]) / squared_length
        )


def inherit(clusters: Tensor, answers: Tensor, weights: Tensor, count: int) -> Tensor:
    """For each of `count` clusters an id, or −1: the one-to-one choice that agrees with the most
    weight of the answers given to their members.
    """
    shape = (count, int(answers.max()) + 1 if len(answers) else 0)
    votes = sparse.csr_array((weights.numpy(), (clusters.numpy(), answers.numpy())), shape)
    votes.data += 1  # every cluster must be matched, so each has a spare id worth 1
    graph = sparse.hstack([votes, sparse.eye_array(count)])
    ids = torch.from_numpy(min_weight_full_bipartite_matching(graph, maximize=True)[1]).long()
    return ids.where(ids < shape[1], -1)
