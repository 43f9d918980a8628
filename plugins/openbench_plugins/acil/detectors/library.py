"""pytorch-ood's sound detectors that the paper does not have."""

from openbench_plugins.acil.detectors.adapter import Adapter


class MaxLogit(Adapter):
    """−max logit (Hendrycks et al., 2022)."""

    name = "MaxLogit"


class GEN(Adapter):
    """The mean over the classes of (p (1 − p))^0.1 (Liu et al., 2023)."""

    name = "GEN"


class NCI(Adapter):
    """Low where the centred feature points along its class's weights (Liu and Qin, 2025)."""

    name, reads = "NCI", "features"


class LTS(Adapter):
    """Energy of logits scaled up where the activations are even (Djurisic et al., 2025)."""

    name, reads = "LTS", "features"


class SCALE(Adapter):
    """ASH-s's scaling without its pruning (Xu et al., 2024), on pooled features."""

    name, reads = "SCALE", "feature_maps"


class VRA(Adapter):
    """Energy once each feature is clipped to its usual range (Xu et al., 2023), when pooled."""

    name, reads = "VRA", "feature_maps"
