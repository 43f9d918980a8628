"""ODIN (Liang et al., 2018)."""

from dataclasses import dataclass
from typing import Literal

from torch import Tensor

from openbench.api import Batch, Detector, Labelled, linear, option


@dataclass
class ODIN(Detector):
    """A low top probability at a high temperature, after a signed gradient step that raises it.

    The score is −log(classes × that probability). It ranks as −max p does, whose values would all
    round to a few numbers next to 1 / classes.
    """

    step: float = option(
        0.05, "In deviations of a pixel, or of a feature.", at_least=0, at_most=100
    )
    temperature: float = option(
        1000.0, "What the logits are divided by.", at_least=1e-3, at_most=1e9
    )
    variant: Literal["features", "images"] = option(
        "features", "Move the cached features, or the images' pixels as the paper does."
    )

    @property
    def reads_images(self) -> bool:
        return self.variant == "images"

    def fit(self, known: Labelled) -> None:
        if not self.reads_images:
            features = known.features
            spread = (features - features.mean(dim=0)).square_().mean(dim=0).sqrt()
            self.steps = self.step * spread

    def score(self, batch: Batch) -> Tensor:
        head = batch.head
        if self.reads_images:
            return self._doubt(head(batch.nudged(lambda f: -self._doubt(head(f)), self.step)))
        # The head is linear, and the gradient at the logits is the one-hot prediction minus p.
        slope = (batch.logits / self.temperature).softmax(dim=1).neg_()
        slope.scatter_(1, batch.logits.max(dim=1, keepdim=True).indices, 1.0, reduce="add")
        signs = linear(linear(slope, head.output.weight.T), head.latent.weight.T).sign_()
        return self._doubt(head(signs.mul_(self.steps).add_(batch.features)))

    def _doubt(self, logits: Tensor) -> Tensor:
        below = (logits - logits.amax(dim=1, keepdim=True)) / self.temperature
        return below.expm1().mean(dim=1).log1p()
