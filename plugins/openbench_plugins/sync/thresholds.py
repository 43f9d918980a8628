"""A threshold for each known class (Eq. 5)."""

import torch
from torch import Tensor

FEWEST = 3  # two images lie equally far from their own mean, so their deviation is always zero


def adaptive_thresholds(rows: Tensor, features: Tensor, labels: Tensor, g: float) -> Tensor:
    """g deviations below the mean similarity of a class's images to its classifier row.

    A class with too few images takes the mean threshold of the others. If all have too few, each
    reaches halfway to its nearest neighbour.
    """
    similarity = (features * rows[labels]).sum(dim=1)
    thresholds = rows.new_full((len(rows),), torch.nan)
    for label in range(len(rows)):
        if len(own := similarity[labels == label]) >= FEWEST:
            thresholds[label] = own.mean() - g * own.std()
    if not thresholds.isnan().all():
        return thresholds.nan_to_num(float(thresholds.nanmean()))
    between = rows @ rows.T
    own = between.diagonal().clone()
    return (own + between.fill_diagonal_(-torch.inf).amax(dim=1)) / 2
