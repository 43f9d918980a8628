"""NNGuide (Park et al., 2023)."""

from dataclasses import dataclass

from torch import Tensor
from torch.nn.functional import normalize

from openbench.api import Batch, Detector, Labelled, linear, option


@dataclass
class NNGuide(Detector):
    """−confidence × the mean of the k largest of cosine × confidence over the labelled items.

    An item's confidence is the log-sum-exp of its logits.
    """

    k: int = option(10, "Neighbours; fewer if fewer are labelled.", at_least=1)

    def fit(self, known: Labelled) -> None:
        self.guides = normalize(known.features).mul_(known.logits.logsumexp(dim=1, keepdim=True))

    def score(self, batch: Batch) -> Tensor:
        products = linear(normalize(batch.features), self.guides)
        guidance = products.topk(min(self.k, len(self.guides))).values.mean(dim=1)
        return -guidance * batch.logits.logsumexp(dim=1)
