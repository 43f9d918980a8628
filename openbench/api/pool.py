"""Finding every class of a pool: round after round, a strategy picks the items to label."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import torch
from torch import Tensor

from openbench.api.encoder import Backbone
from openbench.api.items import Examples, Items
from openbench.api.learner import Classifier
from openbench.api.protocol import Method
from openbench.progress import track

if TYPE_CHECKING:
    from openbench.api.detector import Detector


@dataclass(frozen=True, eq=False)
class Round:
    """What is known before a batch is picked. Only what is read gets trained or computed."""

    number: int  # the initial draw was round 1
    known: Examples
    unlabelled: Tensor  # ids, ascending
    tuned: bool  # whether the backbone trains, and so the features change from round to round
    _learn: Callable[[], Classifier]
    _features: dict[Items, Tensor] = field(default_factory=dict)

    @property
    def pool(self) -> Items:
        return self.known.items

    @cached_property
    def classifier(self) -> Classifier:
        return self._learn()

    @property
    def trained(self) -> bool:
        return "classifier" in vars(self)

    @cached_property
    def backbone(self) -> Backbone:
        backbone = self.classifier.backbone if self.tuned else self.pool.pictures.backbone()
        assert backbone is not None
        return backbone

    def features(self, items: Items) -> Tensor:
        """(items, width), as this round's backbone sees them."""
        if not self.tuned:
            return items.features
        if items not in self._features:
            backbone, pictures = self.backbone, items.pictures
            batches = track(items.ids.split(pictures.batch_size), "Embedding")
            with torch.no_grad():
                parts = [backbone(backbone.inputs(pictures.pixels(b.tolist()))) for b in batches]
            self._features[items] = torch.cat(parts)
        return self._features[items]


@dataclass(frozen=True)
class Recruiter:
    """What a strategy made of detectors needs to choose and get them."""

    pretraining: str | None  # as the encoder's weights name it
    setting: str  # the learner's
    # From a list such as "margin, knn k=5, my.py:Mine", with options for those that have them.
    detectors: Callable[..., dict[str, "Detector"]]


class Strategy(Method, ABC):
    """Subclass it as a dataclass whose fields are its options. Each run gets its own instance."""

    default_protocol: ClassVar[str] = "pool"
    default_oracle: ClassVar[str | None] = "which-class"
    default_learner: ClassVar[str | None] = "acil"

    @property
    def reads_images(self) -> bool:
        """Say so if it reads pixels, maps or the backbone, which features alone cannot give."""
        return False

    def recruit(self, recruiter: Recruiter) -> None:
        """Called once, before the run. The detectors it gets become part of the run's identity."""

    @abstractmethod
    def select(self, state: Round, count: int) -> Tensor:
        """The ids of `count` distinct unlabelled items, the most promising first."""
