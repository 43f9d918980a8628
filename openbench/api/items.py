"""Images as pool methods see them: by position, without names or labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from PIL.Image import Image
from torch import Tensor

from openbench.api.encoder import Backbone


@dataclass(frozen=True)
class Pictures:
    """The way to some items' images, and to the whole model that reads them."""

    images: Callable[[Sequence[int]], list[Image]]
    pixels: Callable[[Sequence[int]], Tensor]  # the plain views, as the encoder prepares them
    backbone: Callable[[], Backbone]  # a new copy, with the pretrained weights
    batch_size: int


@dataclass(frozen=True, eq=False)
class Items:
    """A pool, or a set held out from one. An item's position is its id."""

    size: int
    device: torch.device
    _embed: Callable[[], Tensor]
    _pictures: Pictures | None = None

    @classmethod
    def of(cls, features: Tensor) -> "Items":
        return cls(len(features), features.device, lambda: features)

    def __len__(self) -> int:
        return self.size

    @property
    def ids(self) -> Tensor:
        return torch.arange(self.size, device=self.device)

    @cached_property
    def features(self) -> Tensor:
        """(items, width), from the frozen encoder. Nothing is embedded until this is read."""
        return self._embed()

    @property
    def pictures(self) -> Pictures:
        if self._pictures is None:
            raise RuntimeError("These items have features only. Declare `reads_images` to be told.")
        return self._pictures


@dataclass(frozen=True, eq=False)
class Examples:
    """Some of the items, with their classes numbered from 0 in order of discovery."""

    items: Items
    ids: Tensor
    labels: Tensor
