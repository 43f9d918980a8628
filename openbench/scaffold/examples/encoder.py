from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

import numpy as np
import torch
from PIL import ImageOps
from PIL.Image import Image
from torch import Tensor

from openbench.api import Encoder, option


@dataclass
class Example(Encoder):
    """The colours of a thumbnail."""

    side: int = option(8, "The thumbnail's side in pixels.", at_least=1)

    def load(self, device: torch.device) -> Mapping[str, str]:
        """Load any model here, and return a digest of its weights as `weights`."""
        return {}

    def prepare(self, image: Image, augment: Random | None) -> Tensor:
        if augment and augment.random() < 0.5:
            image = ImageOps.mirror(image)
        return torch.from_numpy(np.array(image.resize((self.side, self.side))))

    def encode(self, pixels: Tensor) -> Tensor:
        return pixels.flatten(1) / 255
