"""KL matching (Hendrycks et al., 2022)."""

from dataclasses import dataclass
from typing import Literal

from torch import Tensor

from openbench.api import Batch, Detector, Labelled, class_means, linear, option

TINY = 1e-30  # keeps logarithms finite, and products clear of slow subnormal numbers


@dataclass
class KLMatching(Detector):
    """The least KL(p ‖ d) over the classes' templates d.

    A template is the mean p of a class's labelled items, so a class that is never predicted has
    one too.
    """

    template: Literal["nearest", "predicted"] = option(
        "nearest", "The paper's minimum, or the predicted class's as in its released code."
    )

    def fit(self, known: Labelled) -> None:
        self.log_templates = class_means(known.probabilities, known.labels).clamp(min=TINY).log()

    def score(self, batch: Batch) -> Tensor:
        p = batch.probabilities.clamp(min=TINY)
        if self.template == "predicted":
            return (p * (p.log() - self.log_templates[p.argmax(dim=1)])).sum(dim=1)
        return p.log().mul_(p).sum(dim=1) - linear(p, self.log_templates).amax(dim=1)
