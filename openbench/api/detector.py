"""Novelty detectors, and the batches that they score."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property

import torch
from torch import Tensor

from openbench.api.encoder import Backbone
from openbench.api.items import Items
from openbench.api.learner import Classifier
from openbench.api.pool import Round, Strategy
from openbench.progress import track

BATCH = 1024


class Batch:
    """Some items. Each view of them is computed when first read, once for a whole committee."""

    def __init__(self, state: Round, items: Items, ids: Tensor) -> None:
        self._state, self._items, self._ids = state, items, ids

    def __len__(self) -> int:
        return len(self._ids)

    @cached_property
    def features(self) -> Tensor:
        return self._state.features(self._items).index_select(0, self._ids)

    @cached_property
    def latent(self) -> Tensor:
        return self.head.to_latent(self.features)

    @cached_property
    def logits(self) -> Tensor:
        return self.head(self.features)

    @cached_property
    def probabilities(self) -> Tensor:
        return self.logits.softmax(dim=1)

    @property
    def head(self) -> Classifier:
        return self._state.classifier

    @property
    def backbone(self) -> Backbone:
        return self._state.backbone

    @cached_property
    def pixels(self) -> Tensor:
        """The backbone's normalised input."""
        return self.backbone.inputs(self._items.pictures.pixels(self._ids.tolist()))

    @cached_property
    def maps(self) -> Tensor:
        """What the backbone pools into features: channels by place, or a transformer's tokens."""
        return self.backbone.maps(self.pixels)

    def nudged(self, gain: Callable[[Tensor], Tensor], step: float) -> Tensor:
        """The features once every pixel has moved by `step`, up the gradient of gain(features)."""
        with torch.enable_grad():
            pixels = self.pixels.detach().requires_grad_()
            (gradient,) = torch.autograd.grad(gain(self.backbone(pixels)).sum(), pixels)
        return self.backbone(self.pixels + step * gradient.sign())


class Labelled(Batch):
    """All that is labelled. Every class from 0 up has at least one item."""

    def __init__(self, state: Round) -> None:
        super().__init__(state, state.pool, state.known.ids)
        self.labels = state.known.labels


class Detector(Strategy):
    """Scores novelty. Subclass it as a dataclass; as a strategy, it picks the highest scores."""

    def fit(self, known: Labelled) -> None:
        """Called in each round, before any scoring."""

    @abstractmethod
    def score(self, batch: Batch) -> Tensor:
        """One finite number for each item, higher for the more novel."""

    def select(self, state: Round, count: int) -> Tensor:
        return state.unlabelled[highest(novelty([self], state)[0], count)]


@torch.no_grad()
def novelty(detectors: Sequence[Detector], state: Round, *others: Items) -> Tensor:
    """Fit, then score the unlabelled items followed by all of `others`: (detectors, items)."""
    known = Labelled(state)
    for detector in detectors:
        detector.fit(known)
    del known  # with its copies of the features and logits
    images = any(detector.reads_images for detector in detectors)
    size = state.pool.pictures.batch_size if images else BATCH
    sets = [(state.pool, state.unlabelled), *((items, items.ids) for items in others)]
    parts = [(items, part) for items, ids in sets for part in ids.split(size)]
    batches = (Batch(state, *part) for part in (track(parts, "Scoring") if images else parts))
    return torch.cat([torch.stack([_scores(d, b) for d in detectors]) for b in batches], dim=1)


def highest(scores: Tensor, count: int) -> Tensor:
    """The positions of the highest scores, in order. Ties go to the lower position."""
    return scores.argsort(descending=True, stable=True)[:count]


def class_means(values: Tensor, labels: Tensor) -> Tensor:
    """(classes, width): the mean of each class's rows."""
    sizes = labels.bincount()
    sums = values.new_zeros(len(sizes), values.shape[1]).index_add_(0, labels, values)
    return sums / sizes.clamp(min=1)[:, None]


def _scores(detector: Detector, batch: Batch) -> Tensor:
    scores, name = torch.as_tensor(detector.score(batch)), type(detector).__name__
    if scores.shape != (len(batch),):
        raise ValueError(f"{name} gave scores of shape {(*scores.shape,)} for {len(batch)} items.")
    if not scores.isfinite().all():
        raise ValueError(f"{name} gave a score that is NaN or infinite.")
    return scores.to(batch._ids.device, torch.float64)
