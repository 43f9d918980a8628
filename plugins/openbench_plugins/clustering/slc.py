"""Sequential leader clustering (Hartigan, 1975)."""

from dataclasses import dataclass, replace

from torch.nn.functional import normalize

from openbench.api import (
    Exemplars,
    Item,
    Needs,
    Network,
    StreamMethod,
    Support,
    UnitLength,
    class_means,
    option,
)
from openbench_plugins.hashing.embedding import Embedding
from openbench_plugins.hashing.signs import Hash


@dataclass
class SLC(Embedding, StreamMethod):
    """An image joins the nearest leader within a radius, or becomes a leader.

    Its form for this task is unpublished. We chose the encoder as `hash` tunes it, features of unit
    length, the known classes' means as first leaders, and leaders that never move.
    """

    radius: float = option(
        1.5,
        "As a multiple of the support images' root mean square distance from their leaders.",
        at_least=0,
        at_most=1000,
        tries=(1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.7, 1.8, 2),
    )

    def needs(self) -> Needs:
        return replace(super().needs(), head=False)

    def fit(self, support: Support) -> Network:
        network = support.network(UnitLength())
        if support.has_tail:
            network.tail = self.learn(support, Hash.code_length).tail
        features, labels = support.features(network), support.labels
        leaders = normalize(class_means(features, labels))
        # Between unit vectors, 1 − cosine is half the squared distance.
        usual = 1 - (features * leaders[labels]).sum(dim=1).mean()
        if len(labels) == len(leaders):  # no spread to see: take a third of the way to a neighbour
            usual = (1 - (leaders @ leaders.T).fill_diagonal_(-1).amax(dim=1).mean()) / 9
        self._leaders = Exemplars(leaders, (1 - self.radius**2 * usual).expand(len(leaders)))
        return network

    def assign(self, item: Item) -> int:
        return self._leaders.lead(item.features)
