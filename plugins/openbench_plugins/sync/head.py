"""The projection head."""

from torch import Tensor, nn


class Head(nn.Sequential):
    """Three layers, to unit vectors."""

    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        layers = [
            nn.Linear(*size) for size in ((inputs, hidden), (hidden, hidden), (hidden, outputs))
        ]
        for layer in layers:
            nn.init.trunc_normal_(layer.weight, std=0.02)
            nn.init.zeros_(layer.bias)
        super().__init__(layers[0], nn.GELU(), layers[1], nn.GELU(), layers[2])

    def forward(self, features: Tensor) -> Tensor:
        return nn.functional.normalize(super().forward(features), dim=1)
