"""ImageNet-100: a hundred classes of ILSVRC2012's training set, by class and then by file name."""

from pathlib import Path

import numpy as np

from openbench.api.benchmark import Dataset
from openbench.data.archives import unpack
from openbench.data.layouts import locate
from openbench.data.names import class_list
from openbench.errors import UsageError, abridged

REMEDY = (
    "Get ILSVRC2012_img_train.tar from https://image-net.org, unpack it and give that folder. "
    "Its classes may stay packed, as WNID.tar."
)
DEPTH = 5  # ILSVRC/Data/CLS-LOC/train, with a folder around it
IMAGE = "{}_*.[Jj][Pp]*[Gg]"  # neither a validation image nor an annotation is named so
# The first 100 of RandomState(0).permutation(1000) over the sorted WordNet ids, sorted.
NAMES = dict(line.split(maxsplit=1) for line in class_list("imagenet100"))


def read(folder: Path) -> Dataset:
    """The other 900 classes need not be there."""
    root = _training_folder(folder)
    files = {wnid: _images(root, wnid) for wnid in NAMES}
    if absent := [f"{wnid} ({NAMES[wnid]})" for wnid in NAMES if not files[wnid]]:
        raise UsageError(
            f"{root} has no training images of {abridged(absent, 3)}. ImageNet-100 is not the "
            f"subset of Tian et al. that goes by the same name. {REMEDY}"
        )
    labels = np.repeat(np.arange(len(NAMES)), [len(images) for images in files.values()])
    images = [image for images in files.values() for image in images]
    return Dataset(labels, list(NAMES.values()), images)


def _training_folder(folder: Path) -> Path:
    wnid = next(iter(NAMES))
    if image := locate(folder, f"{wnid}/{IMAGE.format(wnid)}", DEPTH):
        return image.parents[1]
    if archive := locate(folder, f"{wnid}.tar", DEPTH):
        return archive.parent
    return folder


def _images(root: Path, wnid: str) -> list[Path]:
    folder, archive = root / wnid, root / f"{wnid}.tar"
    if not folder.is_dir() and archive.is_file():
        folder = unpack(archive)
    return sorted(folder.glob(IMAGE.format(wnid)), key=lambda image: image.name)
