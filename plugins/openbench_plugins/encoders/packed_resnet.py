"""A ResNet for x86: each convolution is one oneDNN call with its norm, sum and ReLU."""

from typing import Any

import torch
from timm.layers import SelectAdaptivePool2d
from timm.models.resnet import BasicBlock, Bottleneck, ResNet
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

PLAIN_PARTS = {
    *(ResNet, BasicBlock, Bottleneck, SelectAdaptivePool2d, nn.Sequential, nn.Identity),
    *(nn.Conv2d, nn.BatchNorm2d, nn.ReLU, nn.MaxPool2d, nn.AdaptiveAvgPool2d, nn.Flatten),
}


def plain_resnet(model: Any) -> bool:
    """Whether it is a ResNet, ResNeXt or wide ResNet as first published."""
    return (
        type(model) is ResNet
        and set(map(type, model.modules())) <= PLAIN_PARTS
        and type(model.conv1) is nn.Conv2d
    )


def pack_resnet(model: Any, dtype: torch.dtype) -> None:
    """The stem and the first block stay in float32, since most of the error would arise there."""
    model.conv1 = PackedConv(model.conv1, model.bn1, torch.float32)
    model.bn1 = model.act1 = nn.Identity()
    for stage in (model.layer1, model.layer2, model.layer3, model.layer4):
        for place, block in enumerate(stage):
            first = stage is model.layer1 and place == 0
            stage[place] = PackedResidual(block, torch.float32 if first else dtype)


class PackedResidual(nn.Module):
    """It may write over its input."""

    def __init__(self, block: Any, dtype: torch.dtype) -> None:
        super().__init__()
        layers = [(block.conv1, block.bn1), (block.conv2, block.bn2)]
        layers += [(block.conv3, block.bn3)] if type(block) is Bottleneck else []
        *first, self.last = (PackedConv(conv, norm, dtype) for conv, norm in layers)
        self.first, self.dtype = nn.Sequential(*first), dtype
        self.shortcut: nn.Module = nn.Identity()
        if block.downsample:
            conv, norm = block.downsample
            self.shortcut = PackedConv(conv, norm, dtype, then="none")

    def forward(self, maps: Tensor) -> Tensor:
        maps = maps.to(self.dtype)
        return self.last(self.first(maps), onto=self.shortcut(maps))


class PackedConv(nn.Module):
    def __init__(self, conv: Any, norm: Any, dtype: torch.dtype, then: str = "relu") -> None:
        super().__init__()
        fused = fuse_conv_bn_eval(conv, norm).to(dtype)
        self.weight, self.bias, self.then = fused.weight.data, fused.bias.data, then
        self.geometry = (conv.padding, conv.stride, conv.dilation, conv.groups)

    def forward(self, maps: Tensor, onto: Tensor | None = None) -> Tensor:
        ops = torch.ops.mkldnn
        if not self.weight.is_mkldnn:  # the best layout depends on the maps' size
            self.weight = ops._reorder_convolution_weight(self.weight, *self.geometry, maps.shape)
        layer, then = (self.weight, self.bias, *self.geometry), (self.then, (), "")
        if onto is None:
            return ops._convolution_pointwise(maps, *layer, *then)
        return ops._convolution_pointwise_.binary(onto, maps, *layer, "add", 1.0, *then)
