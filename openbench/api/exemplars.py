"""Vectors with thresholds, in the order they were added."""

import torch
from torch import Tensor


class Exemplars:
    """Kept in one matrix that doubles when full, so that a look-up is one product."""

    def __init__(self, rows: Tensor, thresholds: Tensor, by_excess: bool = False) -> None:
        self.by_excess = by_excess
        self._rows, self._thresholds = rows.clone(), thresholds.clone()
        self.rows, self.thresholds = self._rows, self._thresholds

    def __len__(self) -> int:
        return self.rows.shape[0]

    def rank(self, z: Tensor) -> Tensor:
        """z's similarity to each row, or how far that lies above the row's threshold."""
        return torch.addmv(self.thresholds, self.rows, z, beta=-1 if self.by_excess else 0)

    def accepting(self, ranks: Tensor) -> int | None:
        """The best ranked row, the earliest of equals, if z reaches its threshold."""
        best, row = ranks.max(dim=0)
        return int(row) if best >= (0 if self.by_excess else self.thresholds[row]) else None

    def add(self, row: Tensor, threshold: Tensor) -> None:
        count = len(self)
        if count == len(self._rows):
            self._rows = torch.cat([self.rows, row.new_empty(count + 1, len(row))])
            self._thresholds = torch.cat([self.thresholds, row.new_empty(count + 1)])
        self._rows[count], self._thresholds[count] = row, threshold
        self.rows, self.thresholds = self._rows[: count + 1], self._thresholds[: count + 1]

    def lead(self, z: Tensor) -> int:
        """The row that accepts z. If none does, z becomes one, with the threshold of the last."""
        if (row := self.accepting(self.rank(z))) is not None:
            return row
        self.add(z, self.thresholds[-1])
        return len(self) - 1
