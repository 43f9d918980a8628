"""Places365-LT and ImageNet-LT: OLTR's lists, over the images in their official layouts."""

import gzip
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from openbench.api.benchmark import Dataset
from openbench.data.names import readable
from openbench.data.tables import MOST_BYTES
from openbench.errors import UsageError, abridged

LISTS = "https://github.com/zhmiao/OpenLongTailRecognition-OLTR"
IMAGE_FOLDERS = re.compile(r"train|val|test|(data|val|test)_(256|large)|.*_open", re.IGNORECASE)
DEPTH = 4  # ILSVRC/Data/CLS-LOC, with a folder around it
LINE = re.compile(r'"?(.+?\.[A-Za-z]{3,4})"?(?:[\s,;|]+"?(-?\d{1,6})"?)?[\s,;|]*')
WITHOUT = {
    "train": "",
    "val": " To do without it, use -o validation=k-fold.",
    "test": " To do without it, use -o test_set=none.",
    "open": " To do without it, use -o open_set=none.",
}


@dataclass(frozen=True)
class Collection:
    prefix: str  # of the lists' names
    images: str  # where to get them
    layouts: tuple[Callable[[str], str], ...]  # from a listed path to where a layout keeps it

    def read(self, folder: Path) -> Dataset:
        places = list(_places(folder, DEPTH))
        pool = self._part(places, "train")
        if absent := sorted(set(range(len(pool.class_names))) - set(pool.labels.tolist())):
            raise UsageError(
                f"{self.prefix}_train.txt has no image with the label {abridged(absent)}. "
                f"Get the whole list from {LISTS}."
            )
        parts = {"validation": "val", "test": "test", "open": "open"}
        readers = {name: partial(self._part, places, part) for name, part in parts.items()}
        return replace(pool, held_out=readers)

    def _part(self, places: list[Path], part: str) -> Dataset:
        name = f"{self.prefix}_{part}.txt"
        files = (file for place in places for file in _children(place))
        wanted = (name.lower(), f"{name.lower()}.gz")
        if not (file := next((f for f in files if f.name.lower() in wanted), None)):
            raise UsageError(
                f"There is no {name} in {places[0]}. Get it from {LISTS}, and put it in that "
                f"folder, beside the images.{WITHOUT[part]}"
            )
        paths, labels = _read_list(file, labelled=part != "open")
        roots = [*places, *(p for place in places for p in place.glob(f"{self.prefix}_open"))]
        images = self._locate(roots, paths)
        if absent := [path for path, i in zip(paths, images, strict=True) if not i.is_file()]:
            raise UsageError(
                f"{len(absent):,} of the {len(paths):,} images in {file.name} are not under "
                f"{places[0]}: {abridged(absent, 3)}. Get them from "
                f"{LISTS if part == 'open' else self.images}.{WITHOUT[part]}"
            )
        folders = dict(zip(labels, (image.split("/")[-2:][0] for image in paths), strict=True))
        names = [readable(folders.get(label, str(label))) for label in range(max(labels) + 1)]
        return Dataset(np.array(labels), names, images)

    def _locate(self, roots: list[Path], paths: list[str]) -> list[Path]:
        """By the folder and layout that hold the most of a sample of the list."""
        sample = paths[:: max(1, len(paths) // 20)]
        root, layout = max(
            ((root, layout) for root in roots for layout in (str, *self.layouts)),
            key=lambda way: sum((way[0] / way[1](path)).is_file() for path in sample),
        )
        return [root / layout(path) for path in paths]


def _children(folder: Path) -> list[Path]:
    return sorted(child for child in folder.iterdir() if not child.name.startswith("."))


def _places(folder: Path, depth: int) -> Iterator[Path]:
    """The folder and those below it, short of the ones that hold a million images."""
    yield folder
    for child in _children(folder) if depth else ():
        if not IMAGE_FOLDERS.fullmatch(child.name) and child.is_dir():
            yield from _places(child, depth - 1)


def _read_list(file: Path, labelled: bool) -> tuple[list[str], list[int]]:
    """Each line has a path and a label from 0. An open set's labels mean nothing."""
    try:
        with (gzip.open if file.suffix.lower() == ".gz" else open)(
            file, "rt", encoding="utf-8-sig"
        ) as stream:
            text = stream.read(MOST_BYTES + 1)
    except (EOFError, OSError, UnicodeDecodeError) as error:
        raise UsageError(f"Cannot read {file} as UTF-8 text. Get it again from {LISTS}.") from error
    if len(text) > MOST_BYTES:
        raise UsageError(f"{file} is over the limit of {MOST_BYTES // 10**6} MB for a list.")
    entries: dict[str, int] = {}
    for number, line in enumerate(text.splitlines(), 1):
        match = LINE.fullmatch(line.strip())
        if not line.strip(" \t,;|") or not (match or entries):  # an empty line, or a heading
            continue
        if not match or (labelled and not (match[2] or "").isdecimal()):
            raise UsageError(f"{file}, line {number}: expected an image's path and a label from 0.")
        if (path := match[1].replace("\\", "/").lstrip("/")) in entries and labelled:
            raise UsageError(f"{file}, line {number}: {path} is listed twice. Keep one line.")
        entries[path] = int(match[2]) if labelled else 0
    if not entries:
        raise UsageError(f"{file} lists no images. Get it again from {LISTS}.")
    return list(entries), list(entries.values())


def _places_archives(size: str, path: str) -> str:
    """`train/arena-hockey/1.jpg` is in `data_256/a/arena/hockey`, and `val_256` is flat."""
    part, _, rest = path.partition("/")
    if part == "val":
        return f"val_{size}/{rest.rpartition('/')[2]}"
    return f"data_{size}/{rest[:1]}/{rest.replace('-', '/')}"


def _flat_validation(path: str) -> str:
    return re.sub(r"^val/[^/]+/", "val/", path)


read_places = Collection(
    "Places_LT",
    "http://places2.csail.mit.edu/download.html (Places365-Standard, 256 × 256)",
    (partial(_places_archives, "256"), partial(_places_archives, "large")),
).read
read_imagenet = Collection(
    "ImageNet_LT", "https://image-net.org (ILSVRC2012, unpacked)", (_flat_validation,)
).read
