"""The clusters between two reviews, and the ids that they answer to."""

from math import sqrt

import numpy as np
import torch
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
