"""The likeliest classes of an image: those of the labelled images that look most like it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from openbench.discover.pool.answers import FoundClass, found_classes, members
from openbench.discover.pool.vectors import Vectors, vectors
from openbench.discover.project import Project

EXAMPLES = 5000  # shared among the classes, so that a look-up stays quick however much is labelled
BLOCK = 2048


class Likeness:
    def __init__(self, project: Project) -> None:
        with project.reading():
            self._features, self._classes = vectors(project), found_classes(project)
            each = max(1, EXAMPLES // max(1, len(self._classes)))
            groups = [members(project, found.key, each) for found in self._classes]
        self._images = np.array([image for group in groups for image in group], dtype=np.int64)
        self._owners = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        self._examples = self._features[self._images]
        self._lengths = _lengths(self._examples)

    def likeliest(self, image: int, most: int, shown: int) -> list[tuple[FoundClass, list[int]]]:
        """Up to `most` classes, each with up to `shown` of its most similar other images."""
        order = np.argsort(-self._cosines([image])[0], kind="stable")
        order = order[self._images[order] != image]
        owners, images = self._owners[order], self._images[order]
        best = list(dict.fromkeys(owners.tolist()))[:most]
        return [(self._classes[c], images[owners == c][:shown].tolist()) for c in best]

    def suggestions(self, images: Sequence[int]) -> dict[int, tuple[str, float]]:
        """Each image's likeliest class, and its cosine with that class's nearest image."""
        suggested = {}
        for start in range(0, len(images) if self._classes else 0, BLOCK):
            block = images[start : start + BLOCK]
            for image, cosines in zip(block, self._cosines(block), strict=True):
                best = cosines.argmax()
                suggested[image] = self._classes[self._owners[best]].name, float(cosines[best])
        return suggested

    def _cosines(self, images: Sequence[int]) -> NDArray[np.floating]:
        rows = self._features[list(images)]
        return rows / _lengths(rows)[:, None] @ self._examples.T / self._lengths


def _lengths(rows: Vectors) -> NDArray[np.float32]:
    return np.sqrt(np.einsum("ij,ij->i", rows, rows)).clip(min=1e-12)
