"""Pretraining an encoder on a dataset's images, into a weights file."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL.Image import Image

from openbench.api.benchmark import Benchmark, ImageSource
from openbench.api.pretraining import Pretrained, Unlabelled
from openbench.data.checking import check_images
from openbench.data.images import decode
from openbench.errors import UsageError
from openbench.registry.lookup import Found
from openbench.storage.digests import digest
from openbench.storage.files import require_space
from openbench.storage.tensors import save_tensors


def pretrain(
    found: Found,
    benchmark: Benchmark,
    options: Mapping[str, Any],
    seed: int,
    device: torch.device,
    out: Path,
) -> Pretrained:
    """The method sees neither the labels nor the held-out sets."""
    dataset = benchmark.dataset
    if dataset.features is not None:
        raise UsageError(f"{benchmark.name} holds features. Pretraining needs images.")
    require_space(out.parent, 1, out.name)
    check_images(dataset.images, torch.get_num_threads())
    images = dataset.subset(np.random.default_rng(seed).permutation(len(dataset.images))).images
    data = Unlabelled(
        len(images), partial(_image, images), seed, digest(dataset.keys, seed), device
    )
    result: Pretrained = found.create(options).train(data)
    save_tensors(out, result.weights, {"pretraining": found.name})
    return result


def _image(images: Sequence[ImageSource], position: int, side: int) -> Image:
    return decode(images[position], side)
