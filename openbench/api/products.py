"""The matrix product that pool methods spend their time in."""

import torch
from torch import Tensor

# MKL, which torch multiplies with, leaves AVX-512 unused on AMD's processors. oneDNN does not.
ONEDNN = (
    torch.backends.cpu.get_cpu_capability() == "AVX512" and torch.backends.mkldnn.is_available()
)


def linear(rows: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`rows @ weight.T + bias`, as torch's function of that name, and up to twice as fast."""
    tracked = torch.is_grad_enabled() and (rows.requires_grad or weight.requires_grad)
    if ONEDNN and rows.is_cpu and rows.dtype == weight.dtype == torch.float32 and not tracked:
        # It cannot follow strides that leave gaps.
        weight = weight if weight.T.is_contiguous() else weight.contiguous()
        bias = None if bias is None else bias.contiguous()
        return torch.ops.mkldnn._linear_pointwise(rows, weight, bias, "none", [], "")
    return torch.nn.functional.linear(rows, weight, bias)
