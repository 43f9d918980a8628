"""What turns a pool's labelled items into a classifier."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

from torch import Tensor, nn

from openbench.api.encoder import Backbone
from openbench.api.items import Examples
from openbench.api.products import linear


@dataclass(frozen=True, eq=False)
class Classifier:
    """Two linear layers with nothing between them. Calling it takes features to logits."""

    latent: nn.Linear
    output: nn.Linear
    backbone: Backbone | None = None  # if it was tuned
    epochs: int = 0  # how long it trained

    @cached_property
    def weight(self) -> Tensor:
        """The two layers as one: (classes, width)."""
        return self.output.weight @ self.latent.weight

    @cached_property
    def bias(self) -> Tensor:
        return self.output(self.latent.bias)

    def __call__(self, features: Tensor) -> Tensor:
        if self.output.out_features <= self.latent.out_features:
            return linear(features, self.weight, self.bias)
        # The cheaper way, with this many classes.
        return linear(self.to_latent(features), self.output.weight, self.output.bias)

    def to_latent(self, features: Tensor) -> Tensor:
        return linear(features, self.latent.weight, self.latent.bias)


class Learner(ABC):
    """Subclass it as a dataclass whose fields are its options. Each run gets its own instance."""

    setting: str  # "frozen", or the name of a way to tune the backbone

    @property
    def tunes_backbone(self) -> bool:
        return self.setting != "frozen"

    @abstractmethod
    def fit(self, known: Examples, validation: Examples | None) -> Classifier:
        """Learn all that is labelled so far. It is called in each round that reads a classifier."""
