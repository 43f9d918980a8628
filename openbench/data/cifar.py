"""CIFAR, from the official archives or from `train/CLASS/NAME.png` and `test/CLASS/NAME.png`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from openbench.api.benchmark import Dataset
from openbench.data.folders import read_folder
from openbench.data.images import decode
from openbench.data.layouts import locate, notify_other_order
from openbench.data.long_tails import exponential_tail
from openbench.data.names import readable
from openbench.errors import UsageError
from openbench.progress import track
from openbench.storage.tensors import remembered

SIDE = 32
ARCHIVE_FOLDERS = {10: "cifar-10-batches-py", 100: "cifar-100-python"}  # by number of classes


def read_10(folder: Path) -> Dataset:
    return _training_set(folder, 10)


def read_100(folder: Path) -> Dataset:
    return _training_set(folder, 100)


def read_long_tailed(folder: Path) -> Dataset:
    """From 500 images of CIFAR-100's first class down to 5 of the last."""
    train = _by_class(folder, "train")
    pool = train.subset(exponential_tail(train.labels, largest=500, imbalance=100))
    return replace(pool, held_out={"test": lambda: _by_class(folder, "test")})


def _training_set(folder: Path, classes: int) -> Dataset:
    """In the archive's order. Files go by a digest of their pixels, which mixes the classes too."""
    if archived := _official(folder, classes, "train"):
        return archived
    files = _files(folder, classes, "train")
    notify_other_order(folder)
    return files.subset(np.lexsort([files.labels, np.array(files.keys)]))


def _by_class(folder: Path, part: str) -> Dataset:
    """By class, then by a digest of the pixels: the two layouts share no other order."""
    dataset = _official(folder, 100, part) or _files(folder, 100, part)
    return dataset.subset(np.lexsort([np.array(dataset.keys), dataset.labels]))


def _official(folder: Path, classes: int, part: str) -> Dataset | None:
    """torchvision unpickles the files only if their checksums are the official ones."""
    name = ARCHIVE_FOLDERS[classes]
    if not (root := folder if folder.name == name else locate(folder, name, depth=0)):
        return None
    from torchvision.datasets import CIFAR10, CIFAR100  # seconds to import

    try:
        data = (CIFAR10 if classes == 10 else CIFAR100)(root.parent, train=part == "train")
    except RuntimeError as error:
        raise UsageError(
            f"The files in {root} are incomplete, or not the official ones. "
            "Leave out --data to download them."
        ) from error
    return Dataset(np.array(data.targets), [readable(n) for n in data.classes], list(data.data))


def _files(folder: Path, classes: int, part: str) -> Dataset:
    root = locate(folder, part, depth=1)
    if not (root and root.is_dir()):
        raise UsageError(
            f"{folder} has neither {ARCHIVE_FOLDERS[classes]} nor {part}/CLASS/NAME.png. Give the "
            "official archive or such a folder, or leave out --data to download it."
        )
    return _decoded(read_folder(root))


def _decoded(files: Dataset) -> Dataset:
    def pixels() -> torch.Tensor:
        images = [decode(file, SIDE) for file in track(files.images, "Reading images")]
        for file, image in zip(files.images, images, strict=True):
            if image.size != (SIDE, SIDE):
                raise UsageError(f"{file} is not one of CIFAR's images, which are {SIDE} × {SIDE}.")
        return torch.from_numpy(np.array(images))

    return replace(files, images=list(remembered("unpacked", files.keys, pixels).numpy()))
