"""MoCo v2's two encoders and its queue, from lightly's parts."""

from copy import deepcopy
from typing import Any

import torch
from lightly.loss import NTXentLoss
from lightly.models.modules import MoCoProjectionHead
from lightly.models.utils import update_momentum
from torch import Tensor, nn

PROJECTION = 128
GROUPS = 4


class Contrast(nn.Module):
    def __init__(self, backbone: Any, queue: int, temperature: float, momentum: float) -> None:
        super().__init__()
        width, self.momentum = backbone.head_hidden_size, momentum
        self.query = nn.Sequential(backbone, MoCoProjectionHead(width, width, PROJECTION))
        self.key = deepcopy(self.query).requires_grad_(False)
        self.loss = NTXentLoss(temperature, (queue, PROJECTION))

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        """Two views of each image to the loss.

        Batch normalisation would give away which key is whose. So the batch goes through in groups,
        as it would on several devices, and the keys are grouped differently from the queries.
        """
        update_momentum(self.query, self.key, self.momentum)
        groups, order = min(GROUPS, len(first) // 2), torch.randperm(len(first))
        queries = torch.cat([self.query(part) for part in first.tensor_split(groups)])
        keys = torch.cat([self.key(second[part]) for part in order.tensor_split(groups)])
        return self.loss(queries, keys[order.argsort()])

    def tensors(self) -> dict[str, Tensor]:
        """All that changes in training. The queue is among the buffers, but in no state dict."""
        return {**dict(self.named_parameters()), **dict(self.named_buffers())}
