"""Oxford-IIIT Pet's trainval partition, in the order of `annotations/trainval.txt`."""

from pathlib import Path

import numpy as np

from openbench.api.benchmark import Dataset
from openbench.data.layouts import beside, locate, require_images
from openbench.data.names import readable
from openbench.errors import UsageError, one_line

REMEDY = (
    "Give a folder with both images.tar.gz and annotations.tar.gz of "
    "https://www.robots.ox.ac.uk/~vgg/data/pets/, packed or unpacked. "
    "`openbench data get pets` downloads them."
)


def read(folder: Path) -> Dataset:
    """A line is `Abyssinian_100 1 1 1`: the image, its class from 1, its species and its breed."""
    if not (listing := locate(folder, "annotations/trainval.txt")):
        raise UsageError(f"{folder} lacks the pets' annotations/trainval.txt. {REMEDY}")
    try:
        lines = [line.split() for line in listing.read_text("utf-8-sig").splitlines()]
        rows = [words for words in lines if words and not words[0].startswith("#")]
        entries = [(stem, int(number)) for stem, number, _, _ in rows]
    except ValueError as error:
        raise UsageError(f"{listing} is damaged ({one_line(error)}). {REMEDY}") from error
    if not entries:
        raise UsageError(f"{listing} lists no images. {REMEDY}")
    root = beside(listing.parent, "images")
    images = [root / f"{stem}.jpg" for stem, _ in entries]
    require_images(images, REMEDY)
    numbers = [number for _, number in entries]
    _, firsts, labels = np.unique(numbers, return_index=True, return_inverse=True)
    names = [readable(images[row].stem.rpartition("_")[0]) for row in firsts]
    return Dataset(labels, names, images)
