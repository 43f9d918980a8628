"""The plants of iNaturalist 2018, divided as the ACIL paper's code divides them."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from openbench.api.benchmark import Dataset
from openbench.data.long_tails import after_the_first_three
from openbench.errors import UsageError

ARCHIVE = "https://ml-inat-competition-datasets.s3.amazonaws.com/2018/train_val2018.tar.gz"
OPEN_EACH = 1000


def read_plantae(folder: Path) -> Dataset:
    """The fourth to eighth image of each species, by file name, are the test set."""
    places = [folder, *folder.glob("Plantae"), *sorted(folder.glob("*/Plantae"))]
    plants = next((place for place in places if place.name == "Plantae"), None)
    if plants is None or not (images := _images(plants)):
        raise UsageError(
            f"{folder} has no train_val2018/Plantae/SPECIES/NAME.jpg. Get {ARCHIVE} (120 GB), "
            "unpack it and give that folder."
        )
    species, labels = np.unique([image.parent.name for image in images], return_inverse=True)
    whole, test = Dataset(labels, species.tolist(), images), after_the_first_three(labels, most=5)
    held_out = {"open": lambda: _open_set(plants)}
    if test.any():
        held_out["test"] = lambda: whole.subset(np.flatnonzero(test))
    return replace(whole.subset(np.flatnonzero(~test)), held_out=held_out)


def _images(group: Path) -> list[Path]:
    files = (file for file in group.glob("[!.]*/[!.]*") if file.suffix.lower() == ".jpg")
    return sorted(files, key=lambda file: file.parts[-2:])


def _open_set(plants: Path) -> Dataset:
    """A fixed draw from each of the other super-categories."""
    random, images = np.random.RandomState(0), []
    for group in sorted(set(plants.parent.glob("[!.]*/")) - {plants}):
        files = _images(group)
        images += [files[row] for row in random.permutation(len(files))[:OPEN_EACH]]
    if not images:
        raise UsageError(
            f"The open set comes from the folders beside {plants}, such as Aves, and there are "
            f"none. Unpack all of {ARCHIVE}, or do without it: -o open_set=none."
        )
    return Dataset(np.zeros(len(images), dtype=np.int64), [], images)
