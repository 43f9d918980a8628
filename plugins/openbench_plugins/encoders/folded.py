"""A vision transformer cut before its last block, and that block folded around the class token."""

from collections.abc import Iterator
from typing import Any

import torch
from timm.layers import Attention
from timm.models.vision_transformer import Block, VisionTransformer
from torch import Tensor, nn
from torch.nn.functional import linear

CPU_CHUNK = 8  # images whose tokens stay in the processor's cache between two products


def foldable(model: Any) -> bool:
    """Whether a model ends in a standard block of which only the class token is read."""
    return (
        type(model) is VisionTransformer
        and model.global_pool == "token"
        and standard(model.blocks[-1])
    )


def standard(block: Any) -> bool:
    """Whether a block has timm's plain attention, after a plain norm."""
    return (
        type(block) is Block
        and type(block.attn) is Attention
        and isinstance(block.norm1, nn.LayerNorm)
        and block.norm1.bias is not None
        and {name for name, _ in block.attn.named_parameters()}
        <= {"qkv.weight", "qkv.bias", "proj.weight", "proj.bias"}
        and isinstance(block.attn.k_norm, nn.Identity)
    )


def cut(model: Any) -> tuple["Trunk", "FoldedBlock"]:
    """Take a foldable model apart. `tail(trunk(pixels))` is what the model gave."""
    last = model.blocks[-1]
    tail = FoldedBlock(last, nn.Sequential(model.norm, model.fc_norm))
    model.blocks, model.norm = model.blocks[:-1], nn.Identity()
    return Trunk(model, last.norm1.eps), tail


class Trunk(nn.Module):
    """Pixels to the raw class token, followed by every token normalised without scale or shift."""

    def __init__(self, model: Any, eps: float) -> None:
        super().__init__()
        self.model = model
        self.eps = eps

    def forward(self, pixels: Tensor) -> Tensor:
        tokens = self.model.forward_features(pixels).float()
        normalised = torch.layer_norm(tokens, tokens.shape[2:], eps=self.eps)
        return torch.cat([tokens[:, :1], normalised], dim=1)


class FoldedBlock(nn.Module):
    """The last block's class token, exactly, without computing a key or a value for any token.

    With x the normalised tokens, the key of a token is K(γx + β) + b. Its product with the one
    query q is (γ Kᵀq)·x plus a constant that the softmax cancels. The attention weights sum to
    one, so they can average x first, and the norm and the value weights then act on one vector.
    """

    def __init__(self, block: Any, final_norm: nn.Module) -> None:
        super().__init__()
        attention = block.attn
        self.heads, self.scale = attention.num_heads, attention.scale
        self.norm_weight, self.norm_bias = block.norm1.weight, block.norm1.bias
        self.query, self.key, self.value = (
            nn.Parameter(part.clone()) for part in attention.qkv.weight.detach().chunk(3)
        )
        self.query_bias = self.value_bias = None
        if attention.qkv.bias is not None:
            self.query_bias, _, self.value_bias = (
                nn.Parameter(part.clone()) for part in attention.qkv.bias.detach().chunk(3)
            )
        self.project = nn.Sequential(attention.proj, block.ls1)
        self.mlp = nn.Sequential(block.norm2, block.mlp, block.ls2)
        self.final_norm = final_norm.requires_grad_(False)

    def forward(self, inputs: Tensor) -> Tensor:
        token, normalised = inputs[:, :2].to(self.query.dtype).unbind(dim=1)
        query = linear(normalised * self.norm_weight + self.norm_bias, self.query, self.query_bias)
        query = (query * self.scale).unflatten(1, (self.heads, -1)).transpose(0, 1)
        key, value = (
            (weight * self.norm_weight).unflatten(0, (self.heads, -1))
            for weight in (self.key, self.value)
        )
        pooled = _Pool.apply(query @ key, inputs[:, 1:])  # (heads, images, width), as its probe
        mixed = (pooled @ value.mT).transpose(0, 1).flatten(1)
        token = token + self.project(mixed + linear(self.norm_bias, self.value, self.value_bias))
        return self.final_norm(token + self.mlp(token))


class _Pool(torch.autograd.Function):
    """softmax(probe · tokens) · tokens, for half-precision tokens that need no gradient.

    Widening a whole batch would cost more than the products, so it is done a few images at a time.
    """

    @staticmethod
    def forward(ctx: Any, probe: Tensor, tokens: Tensor) -> Tensor:
        weights = probe.new_empty(*probe.shape[:2], tokens.shape[1])
        pooled = torch.empty_like(probe)
        for wide, part, weight, out in _chunks(tokens, probe, weights, pooled):
            weight.copy_((part @ wide.mT).softmax(dim=-1))
            out.copy_(weight @ wide)
        ctx.save_for_backward(weights, tokens)
        return pooled

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, None]:
        weights, tokens = ctx.saved_tensors
        gradient = torch.empty_like(upstream)
        for wide, part, weight, out in _chunks(tokens, upstream, weights, gradient):
            weighted = weight * (part @ wide.mT)
            out.copy_((weighted - weight * weighted.sum(dim=-1, keepdim=True)) @ wide)
        return gradient, None


def _chunks(tokens: Tensor, *by_head: Tensor) -> Iterator[tuple[Tensor, ...]]:
    """A few images' widened tokens, with the same images' rows of (heads, images, ...) tensors."""
    size = CPU_CHUNK if tokens.is_cpu else len(tokens)
    rows = [tensor.transpose(0, 1).split(size) for tensor in by_head]
    for narrow, *others in zip(tokens.split(size), *rows, strict=True):
        yield narrow.to(by_head[0].dtype), *others
