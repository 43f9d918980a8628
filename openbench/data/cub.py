"""CUB-200-2011's training partition, from its official layout."""

from pathlib import Path

import numpy as np

from openbench.api.benchmark import Dataset
from openbench.data.layouts import locate, require_images
from openbench.data.names import readable
from openbench.errors import UsageError

LISTS = ("images.txt", "image_class_labels.txt", "train_test_split.txt", "classes.txt")


def read(folder: Path) -> Dataset:
    """The folder is CUB_200_2011, or lies up to two levels above it."""
    root = listing.parent if (listing := locate(folder, "images.txt", depth=2)) else folder
    if absent := [name for name in (*LISTS, "images") if not (root / name).exists()]:
        raise UsageError(
            f"{root} is not laid out as CUB-200-2011: it lacks {', '.join(absent)}. Give the "
            "CUB_200_2011 folder or its archive. Class folders run as `openbench run METHOD PATH`."
        )
    try:
        files, classes, partitions, names = (_by_id(root / name) for name in LISTS)
        training = [image for image in files if partitions[image] == "1"]
        ids = {number: label for label, number in enumerate(names)}
        labels = np.array([ids[classes[image]] for image in training], dtype=np.int64)
    except (KeyError, ValueError) as error:
        raise UsageError(
            f"The lists in {root} are damaged or disagree ({error}). Unpack the archive again."
        ) from error
    images = [root / "images" / files[image] for image in training]
    require_images(images, "Unpack the archive again.")
    return Dataset(labels, [readable(name) for name in names.values()], images)


def _by_id(path: Path) -> dict[str, str]:
    lines = (line.strip() for line in path.read_text("utf-8-sig").splitlines())
    return dict(line.split(maxsplit=1) for line in lines if line)
