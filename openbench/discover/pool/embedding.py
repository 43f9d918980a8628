"""Embedding a pool's new images, through the cache that makes it resumable."""

import time
from collections.abc import Iterator, Sequence
from datetime import timedelta
from pathlib import Path

import numpy as np

from openbench.api.benchmark import Dataset, ImageSource
from openbench.discover.pool.images import Photo
from openbench.discover.pool.vectors import Vectors
from openbench.features.embedder import Embedder
from openbench.features.inputs import Embedded
from openbench.progress import notify

BLOCK = 4096


class Surveyed(Embedder):
    def check(self, images: Sequence[ImageSource]) -> None:
        """The survey has decoded them already."""


def embed(photos: Sequence[Photo], embedder: Embedder) -> Iterator[tuple[list[int], Vectors]]:
    """Blocks of ids, with their features."""
    paths = [Path(photo.path) for photo in photos]
    inputs = Embedded(Dataset(np.zeros(len(paths), np.int64), [], paths), embedder, trunk=False)
    views = [(row, 0) for row in range(len(paths))]
    if left := inputs.uncached(views):
        estimate = timedelta(seconds=round(left * _seconds_each(paths, embedder)))
        notify(
            f"{left:,} images to embed, in about {estimate} on {embedder.device}. "
            "If it is interrupted, the same command resumes."
        )
    inputs.prepare(views, once=[])
    for start in range(0, len(views), BLOCK):
        ids = [photo.id for photo in photos[start : start + BLOCK]]
        yield ids, inputs.read(views[start : start + BLOCK]).cpu().numpy()


def _seconds_each(paths: Sequence[Path], embedder: Embedder) -> float:
    sample = [(path, None) for path in paths[: embedder.batch_size]]
    list(embedder.batches(sample[:1], trunk=False))  # the first call also sets the device up
    started = time.perf_counter()
    list(embedder.batches(sample, trunk=False))
    return (time.perf_counter() - started) / len(sample)
