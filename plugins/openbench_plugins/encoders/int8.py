"""8-bit matrix products for a vision transformer, on x86 processors without bfloat16."""

from typing import Any

import torch
from torch import Tensor, nn

WEIGHT_LEVELS = 63  # AVX2 adds pairs of products in 16 bits; larger weights could saturate them


def quantise(model: Any, pixels: Tensor) -> None:
    """Replace the linear layers of a timm transformer's blocks, calibrating on a few images."""
    swapped: dict[str, nn.Module] = {}

    def watch(name: str, layer: nn.Linear) -> torch.utils.hooks.RemovableHandle:
        def calibrate(_: nn.Module, inputs: tuple[Tensor]) -> None:
            swapped[name] = Int8Linear(layer, inputs[0].flatten(0, 1), model.num_prefix_tokens)

        return layer.register_forward_pre_hook(calibrate)

    layers = model.blocks.named_modules()
    hooks = [watch(name, layer) for name, layer in layers if type(layer) is nn.Linear]
    model.forward_features(pixels)
    for hook in hooks:
        hook.remove()
    for name, layer in swapped.items():
        model.blocks.set_submodule(name, layer)


class Int8Linear(nn.Module):
    """A linear layer whose patch tokens go through integers, each token with its own range.

    The class token stays in float32. It is the output, and the patches' rounding errors average
    out on their way into it, so this removes most of the error at little cost.
    """

    def __init__(self, exact: nn.Linear, sample: Tensor, exact_tokens: int) -> None:
        super().__init__()
        self.exact, self.exact_tokens = exact, exact_tokens
        # A few channels are far larger than the rest. Share that between inputs and weights.
        spread = sample.std(dim=0)
        spread = spread.clamp(min=spread.median() / 2).clamp(min=1e-6)
        balance = (spread / exact.weight.square().mean(dim=0).sqrt().clamp(min=1e-5)).sqrt()
        centre = sample.mean(dim=0)
        self.gain, self.shift = 1 / balance, -centre / balance
        self.bias = exact.forward(centre)

        weight = exact.weight * balance
        self.steps = weight.abs().amax(dim=1).clamp(min=1e-12) / WEIGHT_LEVELS
        levels = (weight / self.steps[:, None]).round()
        self.row_sums = levels.sum(dim=1) * self.steps
        self.zeros = torch.zeros(len(levels), dtype=torch.long)
        self.packed = torch.ops.onednn.qlinear_prepack(levels.to(torch.int8), None)

    def forward(self, tokens: Tensor) -> Tensor:
        values = torch.addcmul(self.shift, tokens, self.gain)
        low = values.amin(dim=-1, keepdim=True)
        step = (values.amax(dim=-1, keepdim=True) - low).clamp(min=1e-12) / 255
        levels = values.mul_(1 / step).add_(0.5 - low / step).to(torch.uint8)
        weights = (self.packed, self.steps, self.zeros)
        output = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 0, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        output.mul_(step).addcmul_(low, self.row_sums).add_(self.bias)
        output[:, : self.exact_tokens] = self.exact(tokens[:, : self.exact_tokens].contiguous())
        return output
