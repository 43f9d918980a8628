"""Detectors that pytorch-ood gets right and computes quickly, through one adapter."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any, ClassVar, Literal

from torch import Tensor, nn

from openbench.api import Batch, Detector, Labelled, option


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
        head = nn.Linear(weight.shape[1], len(weight), device="meta")
        head.load_state_dict({"weight": weight, "bias": bias}, assign=True)
        return head if self.reads == "features" else nn.Sequential(nn.Flatten(), head)


class Uncertainty(Adapter):
    """−max p (Hendrycks and Gimpel, 2017)."""

    name = "MaxSoftmax"


class Energy(Adapter):
    """−log Σ exp(logit) (Liu et al., 2020)."""

    name = "EnergyBased"


class Entropy(Adapter):
    """−Σ p log p, with p no less than 1e-7 (Chan et al., 2021)."""

    name = "Entropy"


class MaxLogit(Adapter):
    """−max logit (Hendrycks et al., 2022)."""

    name = "MaxLogit"


class GEN(Adapter):
    """The mean over the classes of (p (1 − p))^0.1 (Liu et al., 2023)."""

    name = "GEN"


class NCI(Adapter):
    """Low where the centred feature points along its class's weights (Liu and Qin, 2025)."""

    name, reads = "NCI", "features"


@dataclass
class NNGuide(Adapter):
    """Energy, weighted by similarity to the most confident labelled items (Park et al., 2023)."""

    name, reads = "NNGuide", "features"

    k: int = option(10, "Neighbours; fewer if fewer are labelled.", at_least=1)

    def arguments(self, known: Labelled) -> dict[str, Any]:
        return super().arguments(known) | {"k": min(self.k, len(known))}


class LTS(Adapter):
    """Energy of logits scaled up where the activations are even (Djurisic et al., 2025)."""

    name, reads = "LTS", "features"


class SCALE(Adapter):
    """ASH-s's scaling without its pruning (Xu et al., 2024), on pooled features."""

    name, reads = "SCALE", "feature_maps"


class VRA(Adapter):
    """Energy once each feature is clipped to its usual range (Xu et al., 2023), when pooled."""

    name, reads = "VRA", "feature_maps"
