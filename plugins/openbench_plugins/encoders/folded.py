"""A vision transformer cut before its last block, and that block folded around the class token."""

from typing import Any

import torch
from timm.layers import Attention
from timm.models.vision_transformer import Block, VisionTransformer
from torch import Tensor, nn

CPU_CHUNK = 8  # images whose tokens stay in the processor's cache between two products


def foldable(model: Any) -> bool:
    """Whether a model ends in a standard block of which only the class token is read."""
    if type(model) is not VisionTransformer or model.global_pool != "token":
        return False
    block = model.blocks[-1]
    return (
        type(block) is Block
        and type(block.attn) is Attention
        and isinstance(block.norm1, nn.LayerNorm)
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
        query = nn.functional.linear(self._affine(normalised), self.query, self.query_bias)
        query = (query * self.scale).unflatten(1, (self.heads, -1)).transpose(0, 1)
        key, value = (w.unflatten(0, (self.heads, -1)) for w in (self.key, self.value))
        probe = query @ (key * self.norm_weight)  # (heads, images, width)
        pooled = _Pool.apply(probe.transpose(0, 1), inputs[:, 1:]).transpose(0, 1)
        mixed = (value @ self._affine(pooled).mT).flatten(0, 1).T  # (images, width)
        token = token + self.project(mixed if self.value_bias is None else mixed + self.value_bias)
        return self.final_norm(token + self.mlp(token))

    def _affine(self, normalised: Tensor) -> Tensor:
        if self.norm_bias is None:
            return normalised * self.norm_weight
        return torch.addcmul(self.norm_bias, normalised, self.norm_weight)


class _Pool(torch.autograd.Function):
    """softmax(probe · tokens) · tokens, for half-precision tokens that need no gradient.

    Widening a whole batch would cost more than the products, so it is done a few images at a time.
    """

    @staticmethod
    def forward(ctx: Any, probe: Tensor, tokens: Tensor) -> Tensor:
        ctx.chunk = CPU_CHUNK if tokens.is_cpu else len(tokens)
        weights, pooled = [], []
        for part, narrow in zip(probe.split(ctx.chunk), tokens.split(ctx.chunk), strict=True):
            wide = narrow.to(probe.dtype)
            weights.append((wide @ part.mT).mT.softmax(dim=-1))
            pooled.append(weights[-1] @ wide)
        ctx.save_for_backward(torch.cat(weights), tokens)
        return torch.cat(pooled)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, None]:
        chunks = (tensor.split(ctx.chunk) for tensor in (upstream, *ctx.saved_tensors))
        gradients = []
        for part, weights, narrow in zip(*chunks, strict=True):
            wide = narrow.to(upstream.dtype)
            weighted = weights * (wide @ part.mT).mT
            gradients.append((weighted - weights * weighted.sum(dim=-1, keepdim=True)) @ wide)
        return torch.cat(gradients), None
