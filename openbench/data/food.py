"""Food-101's training partition, in the order of `meta/train.json`."""

import json
from pathlib import Path

import numpy as np

from openbench.api.benchmark import Dataset
from openbench.data.layouts import beside, locate, require_images
from openbench.data.names import readable
from openbench.errors import UsageError, one_line

REMEDY = (
    "Give https://data.vision.ee.ethz.ch/cvl/food-101.tar.gz, or all that it unpacks to. "
    "`openbench data get food101` downloads it."
)


def read(folder: Path) -> Dataset:
    """Ids follow the names' code points, unlike classes.txt, where cheesecake comes earlier."""
    if not (listing := locate(folder, "meta/train.json")):
        raise UsageError(f"{folder} lacks Food-101's meta/train.json. {REMEDY}")
    root = beside(listing.parent, "images")
    try:
        dishes = json.loads(listing.read_bytes())
        names = sorted(dishes.keys())
        images = [root / f"{stem}.jpg" for stems in dishes.values() for stem in stems]
    except (AttributeError, TypeError, ValueError) as error:
        raise UsageError(f"{listing} is damaged ({one_line(error)}). {REMEDY}") from error
    if not images:
        raise UsageError(f"{listing} lists no images. {REMEDY}")
    require_images(images, REMEDY)
    labels = np.repeat([names.index(name) for name in dishes], [len(s) for s in dishes.values()])
    return Dataset(labels, [readable(name) for name in names], images)
