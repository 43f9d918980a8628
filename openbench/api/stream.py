"""On-the-fly discovery: fit on the support set, then give each arriving item a cluster."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import ClassVar, Literal

import torch
from torch import Tensor, nn

from openbench.api.oracle import Oracle
from openbench.api.protocol import Method, View
from openbench.api.text import ClassText

BATCH = 128


@dataclass(frozen=True)
class Needs:
    """What a method reads. Nothing else is computed."""

    tail: bool = False  # tune the encoder's last block, if it has one
    views: int | Literal["fresh"] = 0  # augmented views of each support image
    text: ClassText | None = None
    labels: bool = False  # its oracle must name classes, and need not compare images
    head: bool = True  # False if it trains a tail or nothing, and so without one reads no views


class Network(nn.Module):
    """The encoder's tail, if there is one, and a method's head.

    If `mixed`, it multiplies in bfloat16 while it trains. Weights and outputs stay in float32.
    """

    def __init__(self, tail: nn.Module | None, head: nn.Module, mixed: bool = False) -> None:
        super().__init__()
        self.tail, self.head, self.mixed = tail, head, mixed

    def forward(self, inputs: Tensor) -> Tensor:
        with torch.autocast(inputs.device.type, torch.bfloat16, self.mixed and self.training):
            return self.head(inputs if self.tail is None else self.tail(inputs)).float()


@dataclass(frozen=True)
class Support:
    """The labelled images of the known classes. An image's position is its id for the oracle."""

    labels: Tensor  # (images,), positions in `class_names`, on the run's device
    class_names: Sequence[str]
    text: Tensor | None  # (classes, text width), unit rows
    views: int | Literal["fresh"]  # 0 if there are no images to augment, whatever was asked for
    seed: int
    digest: str  # names all of the above, with the images and the encoder
    _tail: nn.Module | None
    _read: Callable[[Sequence[View]], Tensor]
    bfloat16: bool = False  # whether the encoder runs in it, and so its networks train in it
    spare: Callable[[float], None] = lambda _: None  # told the seconds that a cache has saved

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def has_tail(self) -> bool:
        return self._tail is not None

    @property
    def width(self) -> int:
        """The width of the encoder's features."""
        return self.features(index=torch.arange(1)).shape[1]

    def network(self, head: nn.Module) -> Network:
        """A head on a new copy of the encoder's tail."""
        return Network(deepcopy(self._tail), head, self.bfloat16).to(self.labels.device)

    def augmented(self, index: Tensor, count: int) -> Tensor:
        """A network's inputs for `count` random views of each image, one whole batch after another.

        An image's views differ, as far as there are enough of them.
        """
        if self.views == "fresh":
            chosen = torch.randint(1, 2**62, (count, len(index)))
        elif self.views:
            shuffled = torch.rand(self.views, len(index)).argsort(dim=0)
            chosen = 1 + shuffled[torch.arange(count) % self.views]
        else:
            chosen = torch.zeros(count, len(index), dtype=torch.long)
        return self._read(list(zip(index.tolist() * count, chosen.flatten().tolist(), strict=True)))

    @torch.no_grad()
    def features(self, network: Network | None = None, index: Tensor | None = None) -> Tensor:
        """A network's outputs, or else the frozen features, for the images' plain views.

        Training never sees the plain view of an image that has others. Fit thresholds on it.
        """
        model = (Network(self._tail, nn.Identity()) if network is None else network).eval()
        parts = (torch.arange(len(self)) if index is None else index).split(BATCH)
        return torch.cat([model(self._read([(i, 0) for i in part.tolist()])) for part in parts])


@dataclass(frozen=True)
class Item:
    """One image of the query stream."""

    id: int  # for the oracle; it tells only how many images came before
    features: Tensor  # (width,), from the network that `fit` returned


class StreamMethod(Method, ABC):
    """Subclass it as a dataclass whose fields are its options.

    An active method names a `default_oracle` and is given one as `self.oracle` before `fit`.
    """

    default_protocol: ClassVar[str] = "stream"
    oracle: Oracle

    def needs(self) -> Needs:
        return Needs()

    @abstractmethod
    def fit(self, support: Support) -> Network | None:
        """Learn the known classes. Return the network for the stream, or None for frozen features.

        The protocol runs a copy of the network ahead of the stream, out of the method's sight.
        """

    @abstractmethod
    def assign(self, item: Item) -> int:
        """The item's cluster, for good. Ids 0 to L - 1 stand for the L known classes."""

    def gauges(self) -> dict[str, float]:
        """Figures of its own, such as a buffer's size. Read along the stream, they become curves,
        and their last values metrics.
        """
        return {}
