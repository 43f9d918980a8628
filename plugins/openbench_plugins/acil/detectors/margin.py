"""Margin sampling."""

from dataclasses import dataclass
from typing import Literal

from torch import Tensor

from openbench.api import Batch, Detector, option


@dataclass
class Margin(Detector):
    """The second highest probability minus the highest."""

    gap: Literal["probabilities", "logits"] = option(
        "probabilities", "The paper's margin, or its released code's."
    )

    def score(self, batch: Batch) -> Tensor:
        values = batch.probabilities if self.gap == "probabilities" else batch.logits
        top = values.topk(min(2, values.shape[1])).values
        return top[:, -1] - top[:, 0]
