"""The one way in to pytorch-ood's detectors."""

from importlib import import_module
from typing import Any, ClassVar, Literal

from torch import Tensor, nn

from openbench.api import Batch, Detector, Labelled, linear


class _Linear(nn.Linear):
    def forward(self, features: Tensor) -> Tensor:
        return linear(features, self.weight, self.bias)


class Adapter(Detector):
    """Runs the pytorch-ood class that `name` names, on logits or on features."""

    name: ClassVar[str]
    reads: ClassVar[Literal["logits", "features", "feature_maps"]] = "logits"

    def arguments(self, known: Labelled) -> dict[str, Any]:
        """Those after the model, which is never needed."""
        return {} if self.reads == "logits" else {"head": self._head(known)}

    def fit(self, known: Labelled) -> None:
        library = import_module("pytorch_ood.detector")  # seconds, so not until it is needed
        self._detector = getattr(library, self.name)(None, **self.arguments(known))
        if self._detector.requires_fit:
            getattr(self._detector, f"fit_{self.reads}")(self._values(known), known.labels)

    def score(self, batch: Batch) -> Tensor:
        scores = getattr(self._detector, f"predict_{self.reads}")(self._values(batch))
        # Those that normalise a feature divide 0 by 0 for a blank one.
        return scores if self.reads == "logits" else scores.nan_to_num(0)

    def _values(self, batch: Batch) -> Tensor:
        if self.reads == "logits":
            return batch.logits
        return batch.features if self.reads == "features" else batch.features[:, :, None, None]

    def _head(self, known: Labelled) -> nn.Module:
        weight, bias = known.head.weight, known.head.bias
        head = _Linear(weight.shape[1], len(weight), device="meta")
        head.load_state_dict({"weight": weight, "bias": bias}, assign=True)
        return head if self.reads == "features" else nn.Sequential(nn.Flatten(), head)
