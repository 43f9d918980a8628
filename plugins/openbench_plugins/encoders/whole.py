"""A timm model as a backbone to tune or differentiate."""

from typing import Any

import torch
from torch import Tensor

from openbench.api import Backbone


class TimmBackbone(Backbone):
    def __init__(self, model: Any, side: int, mean: Tensor, std: Tensor) -> None:
        super().__init__()
        self.model, self.side, self.mean, self.std = model, side, mean, std
        self.to(mean.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.eval().requires_grad_(False)
        self.width = self(mean.new_zeros(1, 3, side, side)).shape[1]

    def inputs(self, pixels: Tensor) -> Tensor:
        inputs = (pixels.to(self.mean.device) - self.mean) / self.std
        return inputs.contiguous(memory_format=torch.channels_last)

    def maps(self, inputs: Tensor) -> Tensor:
        return self.model.forward_features(inputs)

    def pool(self, maps: Tensor) -> Tensor:
        return self.model.forward_head(maps)
