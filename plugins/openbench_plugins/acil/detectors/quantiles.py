"""Order statistics, quickly."""

import numpy as np
import torch
from torch import Tensor


def kth_least(values: Tensor, k: int) -> Tensor:
    """Of each row, counted from 0, as a column. On a CPU, NumPy's selection is vectorised."""
    if values.is_cpu:
        return torch.from_numpy(np.partition(values.numpy(), k, axis=1)[:, k : k + 1].copy())
    return values.kthvalue(k + 1, dim=1, keepdim=True).values
