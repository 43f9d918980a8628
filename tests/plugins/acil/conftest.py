import pytest
import torch

from openbench.api import Examples, Items, Round, novelty
from openbench.protocols.pool.recruiting import recruit
from openbench_plugins.acil.learner.incremental import Incremental


class Scene:
    """Clusters of which the first are labelled, with a head trained on those."""

    def __init__(self, sizes=(30,) * 5, width=24, kind="relu", latent=16, spread=0.3):
        torch.manual_seed(0)
        classes, count = len(sizes), sum(sizes)
        self.labels = torch.arange(classes).repeat_interleave(torch.tensor(sizes))
        others = torch.arange(2 * classes).repeat_interleave(20)
        self.novel = others >= classes
        truth = torch.cat([self.labels, others])
        features = torch.randn(2 * classes, width)[truth] + spread * torch.randn(len(truth), width)
        features = features.relu() if kind == "relu" else torch.layer_norm(features, [width])
        self.known, self.queries = features[:count], features[count:]
        pool = Items.of(features)
        examples = Examples(pool, pool.ids[:count], self.labels)
        self.head = Incremental(latent=latent, epochs=40, warmup=40, lr=0.01).fit(examples, None)
        self.state = Round(2, examples, pool.ids[count:], False, lambda: self.head)

    def scores(self, name):
        return novelty(list(recruit(name).values()), self.state)[0]


@pytest.fixture(scope="session")
def scene():
    return Scene
