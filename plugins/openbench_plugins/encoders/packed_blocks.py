"""A vision transformer's blocks for x86, with their weights laid out once for oneDNN."""

from typing import Any

import torch
from timm.layers import Mlp
from torch import Tensor, nn

from openbench_plugins.encoders.folded import standard

USUAL_ROWS = 800  # guides the layout; any number works
FEW_TOKENS = 600


def pack_blocks(model: Any, dtype: torch.dtype) -> None:
    """Replace a timm transformer's standard blocks."""
    for place, block in enumerate(model.blocks):
        if standard(block) and _plain(block.mlp):
            model.blocks[place] = PackedBlock(block, dtype)


def _plain(mlp: Any) -> bool:
    return (
        type(mlp) is Mlp
        and isinstance(mlp.norm, nn.Identity)
        and type(mlp.act) is nn.GELU
        and mlp.act.approximate == "none"
    )


class PackedBlock(nn.Module):
    def __init__(self, block: Any, dtype: torch.dtype) -> None:
        super().__init__()
        attention, mlp = block.attn, block.mlp
        self.heads, self.norm1, self.norm2 = attention.num_heads, block.norm1, block.norm2
        scales = torch.ones(3, attention.qkv.out_features // 3)
        scales[0] = attention.scale
        self.qkv = PackedLinear(attention.qkv, dtype, scales.flatten())
        self.project = PackedLinear(attention.proj, dtype, getattr(block.ls1, "gamma", 1))
        self.widen = PackedLinear(mlp.fc1, dtype)
        self.narrow = PackedLinear(mlp.fc2, dtype, getattr(block.ls2, "gamma", 1))

    def forward(self, tokens: Tensor) -> Tensor:
        parts = self.qkv(self.norm1(tokens)).unflatten(2, (3, self.heads, -1))
        query, key, value = parts.permute(2, 0, 3, 1, 4).contiguous()
        tokens = self.project(_attend(query, key, value).transpose(1, 2).flatten(2)).add_(tokens)
        return self.narrow(self.widen(self.norm2(tokens), "gelu")).add_(tokens)


def _attend(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    """torch's fused attention saves memory, but takes three times as long on 200 tokens."""
    if query.shape[2] > FEW_TOKENS:
        return nn.functional.scaled_dot_product_attention(query, key, value, scale=1)
    return (query @ key.mT).to_mkldnn().softmax(dim=-1).to_dense() @ value


class PackedLinear:
    """A linear layer with a gain on each output."""

    def __init__(self, layer: nn.Linear, dtype: torch.dtype, gain: Tensor | float = 1) -> None:
        weight = (layer.weight.T * gain).T.to(dtype).contiguous()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(weight, USUAL_ROWS)
        self.bias = None if layer.bias is None else (layer.bias * gain).to(dtype)

    def __call__(self, rows: Tensor, then: str = "none") -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(rows, self.weight, self.bias, then, [], "none")
