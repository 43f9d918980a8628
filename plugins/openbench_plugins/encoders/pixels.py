"""An encoder without a model."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

import numpy as np
import torch
from PIL.Image import Image, Resampling
from torch import Tensor

from openbench.api import Encoder, option


@dataclass
class Pixels(Encoder):
    """The grey levels of a thumbnail, standardised. Views are turned and shifted a little."""

    image_size: int = option(16, "The thumbnail's side in pixels.", at_least=2, at_most=256)

    def load(self, device: torch.device) -> Mapping[str, str]:
        return {}

    def prepare(self, image: Image, augment: Random | None) -> Tensor:
        image = image.convert("L").resize((self.image_size,) * 2, Resampling.BILINEAR)
        if augment:
            x, y = (round(augment.uniform(-1, 1) * self.image_size / 16) for _ in range(2))
            image = image.rotate(augment.uniform(-10, 10), Resampling.BILINEAR, translate=(x, y))
        return torch.from_numpy(np.array(image))

    def encode(self, pixels: Tensor) -> Tensor:
        values = pixels.flatten(1).float()
        return torch.layer_norm(values, values.shape[1:])
