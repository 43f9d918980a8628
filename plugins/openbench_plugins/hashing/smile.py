"""Sign-magnitude disentanglement (Du et al., 2023)."""

from torch import Tensor

from openbench.api import Objective
from openbench_plugins.hashing.embedding import Contrast
from openbench_plugins.hashing.signs import Hash

SIGN_WEIGHT = 3
TINY = 1e-4  # below it, v / tanh(v) is 1 in float32


class SignAndMagnitude(Contrast):
    def forward(self, outputs: Tensor, labels: Tensor) -> Tensor:
        a, v = outputs.chunk(2, dim=1)
        signs, v = a.tanh(), v.abs().clamp(min=TINY)
        contrast = super().forward(signs * v / v.tanh(), labels)
        return contrast + SIGN_WEIGHT * (1 - signs.abs()).mean()


class SMILE(Hash):
    """Trains tanh(a) · v / tanh(v) by supervised contrast, and pushes tanh(a) towards ±1.

    The magnitudes v take up the variation within a class. Images whose a have equal signs share a
    cluster.
    """

    @property
    def width(self) -> int:
        return 2 * self.code_length  # the two branches, side by side

    def objective(self) -> Objective:
        return SignAndMagnitude(self.temperature)
