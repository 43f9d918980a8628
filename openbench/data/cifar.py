"""CIFAR-100, from the official archive or from `train/CLASS/NAME.png` and `test/CLASS/NAME.png`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from openbench.api.benchmark import Dataset
from openbench.data.folders import read_folder
from openbench.data.images import decode
from openbench.data.long_tails import exponential_tail
from openbench.data.names import readable
from openbench.errors import UsageError
from openbench.progress import track
from openbench.storage.tensors import remembered

SIDE = 32
ARCHIVE_FOLDER = "cifar-100-python"


def read_long_tailed(folder: Path) -> Dataset:
    """From 500 images of the first class down to 5 of the last."""
    train = _partition(folder, "train")
    pool = train.subset(exponential_tail(train.labels, largest=500, imbalance=100))
    return replace(pool, held_out={"test": lambda: _partition(folder, "test")})


def _partition(folder: Path, name: str) -> Dataset:
    """By class, then by a digest of the pixels: the two layouts share no other order."""
    places = [folder, *sorted(folder.glob("*/"))]
    if root := next((place for place in places if place.name == ARCHIVE_FOLDER), None):
        dataset = _official(root, name)
    elif root := next((place for place in places if (place / name).is_dir()), None):
        dataset = _decoded(read_folder(root / name))
    else:
        raise UsageError(
            f"{folder} has neither {ARCHIVE_FOLDER} nor {name}/CLASS/NAME.png. Give the official "
            "archive or such a folder, or leave out --data to download it."
        )
    return dataset.subset(np.lexsort([np.array(dataset.keys), dataset.labels]))


def _official(root: Path, name: str) -> Dataset:
    """torchvision unpickles the files only if their checksums are the official ones."""
    from torchvision.datasets import CIFAR100  # seconds to import

    try:
        data = CIFAR100(root.parent, train=name == "train")
    except RuntimeError as error:
        raise UsageError(
            f"The files in {root} are incomplete, or not the official ones. "
            "Leave out --data to download them."
        ) from error
    return Dataset(np.array(data.targets), [readable(n) for n in data.classes], list(data.data))


def _decoded(files: Dataset) -> Dataset:
    def pixels() -> torch.Tensor:
        images = [decode(file, SIDE) for file in track(files.images, "Reading images")]
        for file, image in zip(files.images, images, strict=True):
            if image.size != (SIDE, SIDE):
                raise UsageError(f"{file} is not one of CIFAR's images, which are {SIDE} × {SIDE}.")
        return torch.from_numpy(np.array(images))

    return replace(files, images=list(remembered("unpacked", files.keys, pixels).numpy()))
