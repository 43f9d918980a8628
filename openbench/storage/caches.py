"""The areas of the cache: what they hold, how large they are, and emptying them."""

import shutil
from collections.abc import Sequence

from openbench.errors import UnknownNameError
from openbench.storage.home import cache

AREAS = {
    "tokens": "Inputs of an encoder's last block",
    "features": "Encoders' features",
    "training": "Trained networks, and checkpoints of unfinished ones",
    "text": "Classes' text vectors",
    "unpacked": "The content of archives, and CIFAR's decoded files",
    "digests": "Fingerprints of files",
    "precision": "Checks of encoders in reduced precision",
    "locks": "Marks of work in progress",
    "cluster": "Which record a cluster gave for which run",
    "repeats": "What finished commands read, so that they return at once",
    "tracked": "Copies of the records on tracking servers",
}


def area_bytes(area: str) -> int:
    return sum(path.stat().st_size for path in cache(area).rglob("*") if path.is_file())


def clear(areas: Sequence[str]) -> int:
    """Empty some areas, and return the bytes freed."""
    if unknown := [area for area in areas if area not in AREAS]:
        raise UnknownNameError("cache area", unknown[0], AREAS)
    freed = sum(map(area_bytes, set(areas)))
    for area in areas:
        if cache(area).exists():
            shutil.rmtree(cache(area))
    return freed
