"""The paper's detectors that pytorch-ood gets right and computes quickly."""

from openbench_plugins.acil.detectors.adapter import Adapter


class Uncertainty(Adapter):
    """−max p (Hendrycks and Gimpel, 2017)."""

    name = "MaxSoftmax"


class Energy(Adapter):
    """−log Σ exp(logit) (Liu et al., 2020)."""

    name = "EnergyBased"


class Entropy(Adapter):
    """−Σ p log p, with p no less than 1e-7 (Chan et al., 2021)."""

    name = "Entropy"
