"""How fast a device can multiply, and how much multiplying an encoder needs."""

import time
from collections.abc import Callable
from functools import partial

SIDES = {"cpu": (1024, 2048), "cuda": (4096, 8192)}
REPEATS = 10


def product_rate(precision: str, device: str) -> float:
    """Operations a second, in the best of several large products by each of torch's routes."""
    import torch

    rates = []
    for side in SIDES[torch.device(device).type]:
        for product in _products(side, precision, device):
            for _ in range(REPEATS):
                started = time.perf_counter()
                product()
                if device != "cpu":
                    torch.cuda.synchronize(device)
                rates.append(2 * side**3 / (time.perf_counter() - started))
    return max(rates)


def operations(model_name: str) -> int:
    """Those of one image's products. What folding a ViT's last block saves is not counted."""
    import timm
    import torch
    from torch.nn.attention import SDPBackend, sdpa_kernel
    from torch.utils.flop_counter import FlopCounterMode

    from openbench_plugins.encoders.folded import cut, foldable

    model = timm.create_model(model_name, num_classes=0).eval()
    if foldable(model):
        model = torch.nn.Sequential(*cut(model))
    with sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as counter:
        model(torch.zeros(1, 3, 224, 224))
    return counter.get_total_flops()


def _products(side: int, precision: str, device: str) -> list[Callable[[], object]]:
    import torch

    from openbench_plugins.encoders.precision import has_onednn

    rows, weight = torch.randn(2, side, side, device=device)
    if precision == "int8":
        packed = torch.ops.onednn.qlinear_prepack((20 * weight).to(torch.int8), None)
        inputs = ((20 * rows.abs()).to(torch.uint8), 1.0, 0)
        weights = (packed, torch.ones(side), torch.zeros(side, dtype=torch.long), None)
        outputs = (1.0, 0, torch.float32, "none", (), "")
        return [partial(torch.ops.onednn.qlinear_pointwise, *inputs, *weights, *outputs)]
    rows, weight = (matrix.to(getattr(torch, precision)) for matrix in (rows, weight))
    products: list[Callable[[], object]] = [partial(torch.mm, rows, w) for w in (weight, weight.T)]
    if has_onednn(torch.device(device)):
        ops = torch.ops.mkldnn
        packed = ops._reorder_linear_weight(weight, side)
        products.append(partial(ops._linear_pointwise, rows, packed, None, "none", [], ""))
    return products
