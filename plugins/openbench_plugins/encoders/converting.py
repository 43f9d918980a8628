"""A frozen model in the fastest form that a device has for a precision."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from openbench_plugins.encoders.folded import Trunk
from openbench_plugins.encoders.int8 import quantise
from openbench_plugins.encoders.mixed import Cast, mixed
from openbench_plugins.encoders.packed_blocks import pack_blocks
from openbench_plugins.encoders.packed_resnet import pack_resnet, plain_resnet
from openbench_plugins.encoders.precision import has_onednn, native_bfloat16


@torch.no_grad()
def converted(
    body: Any, precision: str, device: torch.device, sample: Callable[[], Tensor]
) -> nn.Module:
    """The body itself is changed. Only integers need the sample of inputs."""
    dtype = torch.bfloat16 if precision == "bfloat16" else torch.float32
    packs = has_onednn(device) and (dtype == torch.float32 or native_bfloat16(device))
    if precision == "int8":
        quantise(body.model, sample())
    elif isinstance(body, Trunk):
        if packs:
            pack_blocks(body.model, dtype)
        # The patches are embedded in float32: rounded pixels would lose a smooth image's detail.
        body.model.blocks = nn.Sequential(Cast(dtype), *body.model.blocks.to(dtype))
    elif packs and plain_resnet(body):
        pack_resnet(body, dtype)
    elif dtype == torch.bfloat16:
        body = mixed(body)
    for layer in body.modules():
        if isinstance(layer, nn.Conv2d):
            layer.weight.data = layer.weight.contiguous(memory_format=torch.channels_last)
    return body
