"""Learning an encoder's weights from unlabelled images."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import torch
from PIL.Image import Image
from torch import Tensor


@dataclass(frozen=True)
class Unlabelled:
    """Images by position, in shuffled order."""

    size: int
    image: Callable[[int, int], Image]  # with the shortest side that is needed; it can be pickled
    seed: int
    digest: str  # names the images and the seed
    device: torch.device


@dataclass(frozen=True)
class Pretrained:
    weights: dict[str, Tensor]
    encoder: str  # the name to give --encoder
    options: dict[str, object]  # that encoder's options, besides `weights`
    losses: list[float]  # by epoch


class Pretrainer(ABC):
    """Subclass it as a dataclass whose fields are its options."""

    @abstractmethod
    def train(self, data: Unlabelled) -> Pretrained:
        """Train from scratch, or take up what the same training has left."""
