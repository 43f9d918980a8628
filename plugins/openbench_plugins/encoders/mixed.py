"""bfloat16 for any network, with its first layers left in float32."""

import torch
from torch import Tensor, nn

EXACT_LAYERS = 5  # a ResNet-50's stem and first block


class Cast(nn.Module):
    def __init__(self, dtype: torch.dtype) -> None:
        super().__init__()
        self.dtype = dtype

    def forward(self, values: Tensor) -> Tensor:
        return values.to(self.dtype)


def mixed(body: nn.Module) -> nn.Module:
    """Most of the error would arise in the first layers, which cost little."""
    layers = [m for m in body.modules() if isinstance(m, nn.Conv2d | nn.Linear)]
    for layer in layers[EXACT_LAYERS:]:
        layer.bfloat16()
    for layer in layers[:EXACT_LAYERS]:
        _cast(layer, enabled=False)
    return _cast(body, enabled=True)


def _cast(module: nn.Module, enabled: bool) -> nn.Module:
    plain = module.forward

    def forward(inputs: Tensor) -> Tensor:
        with torch.autocast(inputs.device.type, torch.bfloat16, enabled):
            return plain(inputs.float())

    module.forward = forward
    return module
