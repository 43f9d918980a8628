"""Checks of image and text encoders. A docstring says what was being tried."""

from collections.abc import Mapping
from random import Random
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from openbench.api.encoder import Encoder, TextEncoder
from openbench.testing.expectations import Subject, close, expect, watching

SIZES = ((64, 48), (48, 64), (300, 200), (5, 5))
SENTENCES = ("A small brown bird.", "x", "A long red car with two doors and a flat roof.")
REDUCED_PRECISION = 0.1


def shape(subject: Subject) -> None:
    """It was given four images of different sizes, or three sentences."""
    features, count = _encoded(subject)
    expect(
        isinstance(features, Tensor) and features.ndim == 2 and len(features) == count,
        "encode must return a tensor of shape (inputs, width). Pool or flatten the rest.",
    )


def finiteness(subject: Subject) -> None:
    """It was given four images, one of them all black, or three sentences."""
    remedy = "A feature is NaN or infinite. A black image has no length or variance: add a floor."
    expect(_encoded(subject)[0].isfinite().all(), remedy)


def seeding(subject: Subject) -> None:
    """Two instances were loaded, and given the same inputs."""
    remedy = (
        "Two instances give different features, which would be cached as one. Load or seed the "
        "weights, put the model in eval mode, and augment with the generator given."
    )
    expect(close(_encoded(subject, seed=1)[0], _encoded(subject, seed=2)[0], share=1e-6), remedy)


def independence_of_batch_size(subject: Subject) -> None:
    """It was given its inputs one at a time."""
    expect(
        close(_encoded(subject)[0], _encoded(subject, singly=True)[0], REDUCED_PRECISION),
        "Features depend on the rest of the batch. Put the model in eval mode, and use no "
        "statistic over dim=0.",
    )


@torch.no_grad()
def unchanged_inputs(subject: Subject) -> None:
    """It was given four images."""
    pixels = _pixels(encoder := _loaded(subject))
    expect_unchanged = watching({"the pixels": pixels})
    encoder.encode(pixels)
    expect_unchanged()


@torch.no_grad()
def tail(subject: Subject) -> None:
    """Its tail, if it has one, was given its trunk's output."""
    pixels = _pixels(encoder := _loaded(subject))
    if (last := encoder.tail()) is not None:
        expect(
            close(encoder.encode(pixels), last(encoder.trunk(pixels)), REDUCED_PRECISION),
            "tail()(trunk(pixels)) is not encode(pixels). Cut the model at one place.",
        )


TEXT_CHECKS = (shape, finiteness, seeding, independence_of_batch_size)
IMAGE_CHECKS = (*TEXT_CHECKS, unchanged_inputs, tail)


def _loaded(subject: Subject, seed: int = 0) -> Any:
    encoder = subject.new(seed)
    if isinstance(encoder, Encoder):
        facts = encoder.load(torch.device("cpu"))
        expect(isinstance(facts, Mapping), "load must return a dict: {} or {'weights': a digest}.")
    return encoder


def _pixels(encoder: Encoder) -> Tensor:
    noise = np.random.default_rng(0)
    arrays = [noise.integers(256, size=(*size, 3), dtype=np.uint8) for size in SIZES]
    images = map(Image.fromarray, [0 * arrays[0], *arrays[1:]])
    views = list(map(encoder.prepare, images, (None, None, Random(0), None)))
    expect(len({view.shape for view in views}) == 1, "prepare must give every image one shape.")
    return torch.stack(views)


@torch.no_grad()
def _encoded(subject: Subject, seed: int = 0, singly: bool = False) -> tuple[Tensor, int]:
    encoder = _loaded(subject, seed)
    inputs: Any = list(SENTENCES) if isinstance(encoder, TextEncoder) else _pixels(encoder)
    if singly:
        return torch.cat([encoder.encode(inputs[i : i + 1]) for i in range(len(inputs))]), 0
    return encoder.encode(inputs), len(inputs)
