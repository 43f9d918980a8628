"""A folder of images, with a subfolder for each class."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from openbench.api.benchmark import Dataset
from openbench.data.names import name_order, number_classes
from openbench.errors import UsageError, abridged
from openbench.progress import notify
from openbench.storage.watching import depends_on

EXTENSIONS = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".gif", ".bmp"),
    *(".tif", ".tiff", ".webp", ".avif", ".ppm", ".pgm"),
}
CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "@eadir"}
PARTITIONS = {"train", "training", "val", "valid", "validation", "test", "testing"}


def read_folder(root: Path) -> Dataset:
    """Images at any depth belong to the top folder's class. A flat folder has no classes."""
    files = files_under(root)
    depends_on(files)  # a link that leads nowhere may yet lead to a folder
    images = [file for file in files if file.suffix.lower() in EXTENSIONS]
    if not images:
        raise UsageError(f"{root} holds no images. Expected {root}/CLASS/NAME.jpg, or the like.")
    if broken := [image for image in images if not image.is_file()]:
        raise UsageError(f"These links lead nowhere: {abridged(broken)}. Mend or remove them.")
    places = [image.relative_to(root).parts for image in images if image.parent != root]
    classes = {place[0] for place in places}
    nested = [len(place) > 2 for place in places]
    if any(nested) and len(classes) > 1 and {name.lower() for name in classes} <= PARTITIONS:
        raise UsageError(
            f"{root} holds partitions ({abridged(sorted(classes))}), not classes. "
            f"Name one of them, such as {root / max(classes, key=lambda c: 'tr' in c.lower())}."
        )
    if len(classes) == 1 and all(nested) and len(places) == len(images):  # as archives wrap them
        return read_folder(root / classes.pop())
    if others := [file for file in files if file.suffix.lower() not in EXTENSIONS]:
        notify(f"Left out, as not in a known image format: {abridged(others, 3)}")
    if len(classes) < 2:
        return Dataset(np.zeros(len(images), dtype=np.int64), [], images)

    if loose := [image for image in images if image.parent == root]:
        notify(f"Left out, as in no class's folder: {abridged(loose, 3)}")
    if empty := [p.name for p in _visible(root) if p.is_dir() and p.name not in classes]:
        notify(f"Left out, as folders without images: {abridged(sorted(empty), 3)}")
    labels, names = number_classes([place[0] for place in places])
    return Dataset(labels, names, [image for image in images if image.parent != root])


def files_under(root: Path) -> list[Path]:
    """At any depth and in order of name, without hidden files or other programs' clutter."""
    order = cache(name_order)  # a folder's name comes up once for each of its files
    return sorted(_walk(root, ()), key=lambda file: [order(part) for part in file.parts])


def _visible(folder: Path) -> list[Path]:
    return [p for p in folder.iterdir() if p.name[0] != "." and p.name.lower() not in CLUTTER]


def _walk(folder: Path, ancestors: tuple[str, ...]) -> Iterator[Path]:
    """Follows symbolic links, except those that lead back up."""
    if (real := os.path.realpath(folder)) not in ancestors:
        for path in _visible(folder):
            if path.is_dir():
                yield from _walk(path, (*ancestors, real))
            else:
                yield path
