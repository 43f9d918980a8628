from copy import deepcopy

import pytest
import torch
from timm.models.vision_transformer import VisionTransformer

from openbench_plugins.encoders.folded import cut, foldable
from openbench_plugins.encoders.int8 import quantise
from openbench_plugins.encoders.precision import has_onednn


def transformer(**variant):
    torch.manual_seed(0)
    model = VisionTransformer(32, 8, num_classes=0, embed_dim=48, depth=2, num_heads=4, **variant)
    for weight in model.parameters():  # or the norms would be the identity and the biases zero
        weight.data += 0.1 * torch.randn_like(weight)
    return model.eval()


@pytest.mark.parametrize(
    "variant",
    [{}, {"init_values": 0.5, "reg_tokens": 4}, {"qkv_bias": False}, {"pre_norm": True}],
    ids=["dino", "dinov2", "no-bias", "clip"],
)
def test_the_folded_block_equals_timms_in_outputs_and_gradients(variant):
    model = transformer(**variant).double()
    trunk, tail = cut(deepcopy(model))
    pixels, direction = torch.randn(19, 3, 32, 32).double(), torch.randn(19, 48).double()
    with torch.no_grad():
        tokens = trunk(pixels)
    ours, theirs = tail(tokens), model(pixels)
    torch.testing.assert_close(ours, theirs, atol=1e-5, rtol=0)

    ((ours + theirs) * direction).sum().backward()
    block = model.blocks[-1]
    pairs = [
        (
            torch.cat([w.grad for w in (tail.query, tail.key, tail.value)]),
            block.attn.qkv.weight.grad,
        ),
        (tail.norm_weight.grad, block.norm1.weight.grad),
        (tail.norm_bias.grad, block.norm1.bias.grad),
    ]
    if tail.query_bias is not None:
        biases = [tail.query_bias.grad, torch.zeros(48), tail.value_bias.grad]
        pairs.append((torch.cat(biases), block.attn.qkv.bias.grad))
    rest = torch.nn.Sequential(block.attn.proj, block.ls1, block.norm2, block.mlp, block.ls2)
    mine = [*tail.project.parameters(), *tail.mlp.parameters()]
    pairs += [(a.grad, b.grad) for a, b in zip(mine, rest.parameters(), strict=True)]
    for folded, literal in pairs:
        torch.testing.assert_close(folded, literal, atol=1e-4, rtol=0)
    assert all(weight.grad is None for weight in tail.final_norm.parameters())


@pytest.mark.parametrize("variant", [{"qk_norm": True}, {"global_pool": "avg"}])
def test_other_blocks_are_not_folded(variant):
    assert foldable(transformer())
    assert not foldable(transformer(**variant))


@pytest.mark.skipif(not has_onednn(torch.device("cpu")), reason="needs an x86 processor")
@torch.no_grad()
def test_int8_keeps_the_features_whatever_the_batch():
    model, pixels = transformer(), torch.randn(12, 3, 32, 32)
    exact = model(pixels)
    quantise(model, torch.randn(8, 3, 32, 32))
    fast = model(pixels)
    assert 0 < (fast - exact).norm() < 0.02 * (exact - exact.mean(dim=0)).norm()
    torch.testing.assert_close(model(pixels[:1]), fast[:1], atol=0.01, rtol=0)
