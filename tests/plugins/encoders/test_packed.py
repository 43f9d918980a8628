"""Against timm's own forward pass."""

from copy import deepcopy

import pytest
import timm
import torch
from timm.models.resnet import BasicBlock, Bottleneck, ResNet
from timm.models.vision_transformer import VisionTransformer

from openbench_plugins.encoders.converting import converted
from openbench_plugins.encoders.folded import cut
from openbench_plugins.encoders.packed_blocks import PackedBlock
from openbench_plugins.encoders.packed_resnet import PackedResidual, plain_resnet
from openbench_plugins.encoders.precision import has_onednn, native_bfloat16

CPU = torch.device("cpu")

pytestmark = pytest.mark.skipif(not has_onednn(CPU), reason="needs an x86 processor")
precisions = pytest.mark.parametrize(
    ("precision", "error"), [("float32", 1e-4), *[("bfloat16", 0.03)] * native_bfloat16(CPU)]
)


def stirred(model):
    """Or the norms would be the identity, and the biases and some branches zero."""
    for name, values in model.state_dict().items():
        if values.is_floating_point():
            values += 0.1 * (torch.rand_like if "running_var" in name else torch.randn_like)(values)
    return model.eval().requires_grad_(False)


def compare(body, side, precision, error):
    pixels = torch.randn(5, 3, side, side).contiguous(memory_format=torch.channels_last)
    packed, exact = converted(deepcopy(body), precision, CPU, None), body(pixels)
    for count in (1, 5):
        assert (packed(pixels[:count]) - exact[:count]).norm() < error * exact[:count].norm()
    return [type(module) for module in packed.modules()]


@precisions
@pytest.mark.parametrize(
    ("variant", "side", "blocks"),
    [
        ({}, 32, 2),
        ({"init_values": 0.5, "reg_tokens": 4}, 32, 2),
        ({"qkv_bias": False, "proj_bias": False, "pre_norm": True}, 32, 2),
        ({}, 200, 2),  # many tokens
        ({"act_layer": "quick_gelu"}, 32, 0),
        ({"scale_mlp_norm": True}, 32, 0),
    ],
)
def test_a_transformer(variant, side, blocks, precision, error):
    torch.manual_seed(0)
    model = VisionTransformer(side, 8, num_classes=0, embed_dim=48, depth=3, num_heads=4, **variant)
    assert compare(cut(stirred(model))[0], side, precision, error).count(PackedBlock) == blocks


@precisions
@pytest.mark.parametrize("side", [32, 75])
@pytest.mark.parametrize(
    "variant",
    [
        {"block": BasicBlock},
        {"block": Bottleneck},
        {"block": Bottleneck, "cardinality": 2, "base_width": 32, "output_stride": 16},
    ],
)
def test_a_resnet(variant, side, precision, error):
    torch.manual_seed(0)
    model = ResNet(layers=(2, 2, 1, 1), channels=(16, 16, 32, 32), num_classes=0, **variant)
    assert compare(stirred(model), side, precision, error).count(PackedResidual) == 6


def test_only_the_first_published_resnets_are_packed():
    names = ("resnet18", "resnet18d", "resnet50c", "seresnet18", "resnetblur18", "resnet50_gn")
    with torch.device("meta"):
        models = [timm.create_model(name, num_classes=0) for name in names]
    assert list(map(plain_resnet, models)) == [True] + [False] * 5
