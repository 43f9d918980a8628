"""SynC and SynC-AL, from "Language-assisted Feature Representation and Lightweight Active Learning
For On-the-Fly Category Discovery". Equation numbers are the paper's.
"""

from openbench.api import Component, hookimpl


@hookimpl
def openbench_components() -> list[Component]:
    return [
        Component(
            "method",
            "sync",
            f"{__name__}.method:SynC",
            "Text-aligned features, a threshold for each class, periodic alignment",
        ),
        Component(
            "method",
            "sync-al",
            f"{__name__}.active:SynCAL",
            "SynC that asks 'same class?' before it founds a cluster",
        ),
        Component(
            "method",
            "oacd-uncertainty",
            f"{__name__}.baselines:Uncertainty",
            "SynC's classifier, asking for the class below a constant similarity",
        ),
        Component(
            "method",
            "oacd-margin",
            f"{__name__}.baselines:Margin",
            "SynC's classifier, asking for the class below a constant margin",
        ),
    ]
