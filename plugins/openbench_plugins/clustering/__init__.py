"""Stream methods that cluster the tuned encoder's own features."""

from openbench.api import Component, hookimpl


@hookimpl
def openbench_components() -> list[Component]:
    return [
        Component(
            "method", "slc", f"{__name__}.slc:SLC", "Joins the nearest leader, or becomes one"
        ),
        Component(
            "method",
            "dp-boa",
            f"{__name__}.dp_boa:DPBOA",
            "A Dirichlet process of Gaussians, updated with every image",
        ),
    ]
