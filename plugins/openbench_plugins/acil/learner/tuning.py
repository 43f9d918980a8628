"""Features from a backbone that is being tuned."""

from functools import cache
from typing import Any

import torch
from torch import Tensor

from openbench.api import Backbone, Items

ROTATION = 10  # degrees either way; the paper names a rotation and no angle
JITTER = 0.4


def augmented_features(backbone: Backbone, items: Items, ids: Tensor) -> Tensor:
    """With a gradient. An item that is drawn twice gets two different views."""
    views = map(_augmentation(backbone.side), items.pictures.images(ids.tolist()))
    return backbone.train()(backbone.inputs(torch.stack(list(views))))


@torch.no_grad()
def plain_features(backbone: Backbone, items: Items, ids: Tensor) -> Tensor:
    pictures = items.pictures
    batches = (pictures.pixels(part.tolist()) for part in ids.split(pictures.batch_size))
    return torch.cat([backbone.eval()(backbone.inputs(pixels)) for pixels in batches])


@cache
def _augmentation(side: int) -> Any:
    from torchvision.transforms import v2  # seconds to import, and the frozen setting never does

    return v2.Compose(
        [
            v2.RandomResizedCrop(side),
            v2.RandomRotation(ROTATION, v2.InterpolationMode.BILINEAR),
            v2.RandomHorizontalFlip(),
            v2.ColorJitter(JITTER, JITTER, JITTER),
            v2.PILToTensor(),
        ]
    )
