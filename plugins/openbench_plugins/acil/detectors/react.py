"""Rectified activations (Sun et al., 2021)."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor

from openbench.api import Batch, Detector, option
from openbench_plugins.acil.detectors.energy import energy


@dataclass
class ReAct(Detector):
    """The energy once the features are clipped. A transformer's are clipped on both sides."""

    clip: float = option(
        1.0, "The largest magnitude that a feature keeps.", at_least=0, at_most=1e12
    )
    measure: Literal["energy", "entropy"] = option(
        "energy", "The paper's score of the clipped features, or its released code's."
    )

    def score(self, batch: Batch) -> Tensor:
        logits = batch.head(batch.features.clamp(-self.clip, self.clip))
        if self.measure == "entropy":
            return torch.special.entr(logits.softmax(dim=1)).sum(dim=1)
        return energy(logits)
