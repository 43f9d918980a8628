"""Labelled data, as protocols see it. Methods never do."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from openbench.storage.digests import array_digest, digest, file_digest, file_digests, settled

ImageSource = Path | NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Images, or features computed elsewhere, in file order."""

    labels: NDArray[np.int64]  # positions in `class_names`
    class_names: Sequence[str]
    images: Sequence[ImageSource] = ()
    features: NDArray[np.float32] | None = None
    # "test", "validation" and "open", each read only by a run that uses it
    held_out: Mapping[str, Callable[[], "Dataset"]] = field(default_factory=dict)
    _made_at: int = field(default_factory=time.time_ns, init=False, repr=False)

    def subset(self, rows: NDArray[np.int64]) -> "Dataset":
        """Some rows, in the order given and with the same class ids."""
        images = [self.images[row] for row in rows.tolist()] if self.images else ()
        features = None if self.features is None else self.features[rows]
        return Dataset(self.labels[rows], self.class_names, images, features)

    @cached_property
    def keys(self) -> list[str]:
        """A digest of each image's content."""
        files = iter(file_digests([image for image in self.images if isinstance(image, Path)]))
        return [next(files) if isinstance(i, Path) else array_digest(i) for i in self.images]

    def edited(self, rows: Iterable[int]) -> list[Path]:
        """The files of these rows that no longer hold what their keys name."""
        return [
            image
            for row in rows
            if isinstance(image := self.images[row], Path)
            and not settled(image.stat(), self._made_at)
            and file_digest(image) != self.keys[row]
        ]

    @cached_property
    def digest(self) -> str:
        """Names the content, labels and order, wherever the files lie."""
        content = self.keys if self.features is None else array_digest(self.features)
        return digest(content, self.labels.tolist())


@dataclass(frozen=True, eq=False)
class Benchmark:
    """A dataset with its conventions."""

    name: str
    dataset: Dataset
    encoder: str  # the default
    splits: Mapping[str, Sequence[int]] = field(default_factory=dict)  # known ids; default first
    options: Mapping[str, Any] = field(default_factory=dict)  # defaults for whoever has them
    descriptions: Path | None = None
    prompts: Sequence[str] = ()

    def defaults(self, method: str) -> dict[str, Any]:
        """Its options for one method. A table under a method's name holds that method's own."""
        own = self.options.get(method)
        shared = {k: v for k, v in self.options.items() if not isinstance(v, dict)}
        return shared | (own if isinstance(own, dict) else {})
