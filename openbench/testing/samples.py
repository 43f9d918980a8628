"""Small made-up data, in which any sound method can tell the classes apart."""

from collections.abc import Sequence
from copy import deepcopy
from functools import cache

import torch
from torch import Tensor
from torchvision.transforms.functional import to_pil_image

from openbench.api.encoder import Backbone
from openbench.api.items import Examples, Items, Pictures
from openbench.api.learner import Classifier
from openbench.api.pool import Round, Strategy
from openbench.protocols.pool.recruiting import Staff
from openbench.registry.lookup import lookup

CLASSES, EACH, CHANNELS = 8, 30, 192
LABELS = torch.arange(CLASSES).repeat(EACH)
# How many items of each class are labelled. The classes left out are novel.
USUAL, LATER, SCARCE, LONE = (15, 12, 10, 8), (20, 15, 12, 10, 8, 6), (6, 1, 1, 1), (1,)


class Plain(Backbone):
    """Its maps are its pixels, rearranged."""

    side, width = 16, CHANNELS

    def inputs(self, pixels: Tensor) -> Tensor:
        return pixels / 64

    def maps(self, inputs: Tensor) -> Tensor:
        return inputs.reshape(-1, CHANNELS, 2, 2)

    def pool(self, maps: Tensor) -> Tensor:
        return maps.mean(dim=(2, 3))


def pixels() -> Tensor:
    """Like a ResNet's maps: none is negative, most are weak, and each class has its strong ones."""
    generator = torch.Generator().manual_seed(0)
    own = torch.arange(CHANNELS) % CLASSES == LABELS[:, None]
    strength = torch.rand(len(LABELS), CHANNELS, 1, generator=generator) * 0.5 + own[..., None]
    maps = strength * (0.5 + torch.rand(len(LABELS), CHANNELS, 4, generator=generator))
    return (64 * maps).byte().reshape(-1, 3, Plain.side, Plain.side)


def features() -> Tensor:
    return Plain()(Plain().inputs(pixels()))


def examples(labelled: Sequence[int], with_images: bool = False) -> Examples:
    images = pixels()
    pictures = Pictures(
        lambda ids: [to_pil_image(images[i]) for i in ids], lambda ids: images[list(ids)], Plain, 64
    )
    pool = Items(len(LABELS), torch.device("cpu"), features, pictures if with_images else None)
    ids = torch.cat([pool.ids[c == LABELS][:count] for c, count in enumerate(labelled)])
    return Examples(pool, ids, LABELS[ids])


def round_for(strategy: Strategy, labelled: tuple[int, ...], number: int = 2) -> Round:
    """A round with the classifier of the strategy's own learner."""
    known = examples(labelled, strategy.reads_images)
    unlabelled = known.items.ids[~torch.isin(known.items.ids, known.ids)]
    learner = lookup("learner", strategy.default_learner or "").cls
    return Round(number, known, unlabelled, False, lambda: deepcopy(_trained(learner, labelled)))


def recruited(strategy: Strategy) -> Strategy:
    strategy.recruit(Staff(None, "frozen").recruiter)
    return strategy


def shared_tensors(state: Round) -> dict[str, Tensor]:
    head = state.classifier
    return {
        "the pool's features": state.pool.features,
        "the labelled ids": state.known.ids,
        "the labels": state.known.labels,
        "the unlabelled ids": state.unlabelled,
        "head.weight": head.weight,
        "head.bias": head.bias,
        "head.latent": head.latent.weight,
        "head.output": head.output.weight,
    }


@cache
def _trained(learner: type, labelled: tuple[int, ...]) -> Classifier:
    with torch.random.fork_rng([]), torch.enable_grad():
        torch.manual_seed(0)
        return learner().fit(examples(labelled), None)
