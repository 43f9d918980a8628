"""Images or sentences to features."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from random import Random

import torch
from PIL.Image import Image
from torch import Tensor, nn


class Backbone(nn.Module, ABC):
    """A whole image model in float32, to tune or differentiate. It comes frozen, in eval mode."""

    side: int  # of its square input
    width: int  # of its features

    @abstractmethod
    def inputs(self, pixels: Tensor) -> Tensor:
        """A batch of 8-bit RGB images, channels first, as the model's normalised input."""

    @abstractmethod
    def maps(self, inputs: Tensor) -> Tensor:
        """The last layer before pooling."""

    @abstractmethod
    def pool(self, maps: Tensor) -> Tensor:
        """Maps to features: (images, width)."""

    def forward(self, inputs: Tensor) -> Tensor:
        return self.pool(self.maps(inputs))


class Encoder(ABC):
    """A frozen image model. Subclass it as a dataclass whose fields are its options.

    An encoder with a tunable last block also defines `trunk` and `tail`, such that
    `tail()(trunk(pixels))` is `encode(pixels)`. One that can be tuned whole defines `backbone`.
    """

    resolution: int = 256  # the shortest side that `prepare` needs; big JPEGs decode faster for it

    @abstractmethod
    def load(self, device: torch.device) -> Mapping[str, str]:
        """Get ready, and name what decides the features besides the options and the code.

        Report a digest of any weights as `weights`: only runs that agree on it rank together.
        Weights from `openbench pretrain` also report their `pretraining`.
        """

    @abstractmethod
    def prepare(self, image: Image, augment: Random | None) -> Tensor:
        """An RGB image as the model's input: the plain view, or a random one. Runs in threads."""

    @abstractmethod
    def encode(self, pixels: Tensor) -> Tensor:
        """A batch of prepared images to features: (images, width)."""

    def trunk(self, pixels: Tensor) -> Tensor:
        """A batch of prepared images to the tail's input, in the type to cache it in."""
        raise NotImplementedError

    def tail(self) -> nn.Module | None:
        """A new copy of the tunable part, or None if there is none."""
        return None

    def backbone(self) -> Backbone:
        """A new copy of the whole model, on the device that it was loaded for."""
        raise NotImplementedError


class TextEncoder(ABC):
    """A frozen sentence model. Subclass it as a dataclass."""

    @abstractmethod
    def weights(self) -> str:
        """A name that changes when the weights do. Cached vectors are found by it."""

    @abstractmethod
    def encode(self, sentences: Sequence[str]) -> Tensor:
        """Sentences to vectors: (sentences, width)."""
