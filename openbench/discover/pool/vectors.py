"""The pool's features. The project has its own file of them, so it needs no cache."""

import uuid
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from openbench.discover.project import Project
from openbench.errors import UsageError
from openbench.storage.files import atomic, require_space

Vectors = NDArray[np.float32]


def stored_vectors(project: Project) -> Vectors | None:
    """(images, width), mapped from the disk. None if the file is absent or damaged."""
    with project.reading():  # `init` removes a file only after the commit that replaces it
        if not (name := project.setting("features")):
            return None
        try:
            return np.load(project.folder / name, mmap_mode="r")
        except (EOFError, FileNotFoundError, ValueError):
            return None


def vectors(project: Project) -> Vectors:
    if (stored := stored_vectors(project)) is None:
        raise UsageError(
            f"The images of {project.folder} are not embedded yet. To finish that, run: "
            f"openbench discover init {project.folder}"
        )
    return stored


def write_vectors(
    folder: Path, count: int, old: Vectors | None, new: Iterable[tuple[Sequence[int], Vectors]]
) -> str:
    """Write the old rows and some new ones to a new file, and return its name."""
    parts, name = iter(new), f"features-{uuid.uuid4().hex[:8]}.npy"
    first = next(parts)
    require_space(folder, count * first[1][0].nbytes, "the project's features")
    with atomic(folder / name) as scratch:
        shape = (count, first[1].shape[1])
        rows = np.lib.format.open_memmap(scratch, "w+", np.float32, shape)
        if old is not None:
            rows[: len(old)] = old
        for ids, values in chain([first], parts):
            rows[list(ids)] = values
        rows.flush()
        del rows  # Windows cannot rename a mapped file
    return name


def remove_stale_vectors(project: Project) -> None:
    for file in project.folder.glob(f"features-{'[0-9a-f]' * 8}.npy"):
        if file.name != project.setting("features"):
            file.unlink()
