"""One cluster for each distinct code."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable
from itertools import count

from torch import Tensor

from openbench.api import Item, Network, StreamMethod, Support
from openbench_plugins.hashing.embedding import Embedding


class ExactCodes(Embedding, StreamMethod, ABC):
    """A known class's id goes to the code most common among its support images. That changes no
    clustering, and gives `known_accuracy` a meaning.
    """

    @property
    @abstractmethod
    def width(self) -> int:
        """Of the embedding."""

    @abstractmethod
    def code(self, output: Tensor) -> Hashable:
        """From one image's embedding."""

    def fit(self, support: Support) -> Network:
        network = self.learn(support, self.width)
        codes = map(self.code, support.features(network).cpu())
        self._clusters: dict[Hashable, int] = {}
        self._fresh = count(len(support.class_names))
        pairs = Counter(zip(codes, support.labels.tolist(), strict=True))
        for (code, label), _ in pairs.most_common():
            if label not in self._clusters.values():
                self._clusters.setdefault(code, label)
        return network

    def assign(self, item: Item) -> int:
        if (code := self.code(item.features)) not in self._clusters:
            self._clusters[code] = next(self._fresh)
        return self._clusters[code]
