"""Matching the files on the disk with the images that a pool holds already."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from openbench.discover.photos import Faults, inspect_photos, list_photos
from openbench.discover.pool.images import Photo
from openbench.storage.digests import file_digests


@dataclass(frozen=True)
class Survey:
    photos: list[Photo]  # all that the pool will hold, by id
    faults: Faults


def survey(before: Sequence[Photo], folders: Sequence[Path], seed: int) -> Survey:
    """An image keeps its id, and so its label, when its file is moved, renamed or tagged."""
    files: dict[Path, None] = {}
    faults: Faults = {}
    for folder in folders:
        listed, closed = list_photos(folder)
        files |= dict.fromkeys(listed)
        faults |= closed
    keys = dict(zip(files, file_digests(list(files)), strict=True))
    lost = {old.id: old for old in sorted(before, key=lambda old: not old.present)}
    after: dict[int, Photo] = {}

    def match(
        candidates: Iterable[Path], ours: Callable[[Photo], Hashable], its: Callable[[Path], str]
    ) -> None:
        # Of several copies, a file is the one whose path ends most like its own.
        candidates = list(candidates)
        for depth in (None, 3, 2, 1, 0):
            waiting = defaultdict(list)
            for old in reversed(lost.values()):
                waiting[ours(old), _ending(Path(old.path), depth)].append(old)
            for file in filter(files.__contains__, candidates if waiting else ()):
                if twins := waiting.get((its(file), _ending(file, depth))):
                    old = lost.pop(twins.pop().id)
                    after[old.id] = old._replace(path=str(file), key=keys[file], present=True)
                    del files[file]

    match(files, lambda old: old.key, keys.__getitem__)
    pictures, damaged = inspect_photos(list(files))
    match(pictures, lambda old: old.pixels, pictures.__getitem__)

    for old in lost.values():
        path = Path(old.path)
        elsewhere = path not in keys and not any(map(path.is_relative_to, folders))
        after[old.id] = old._replace(present=bool(old.present and elsewhere and path.is_file()))
    # Ids are places in a shuffle, as in the benchmark: files come in runs of one class.
    new = [file for file in pictures if file in files]
    for number, row in enumerate(np.random.default_rng(seed).permutation(len(new)), len(before)):
        file = new[row]
        after[number] = Photo(number, str(file), keys[file], pictures[file], True, False)
    return Survey([after[number] for number in range(len(after))], faults | damaged)


def _ending(path: Path, depth: int | None) -> tuple[str, ...]:
    parts = path.parts
    return parts if depth is None else parts[len(parts) - depth :]
