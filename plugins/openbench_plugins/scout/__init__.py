"""openbench's own methods."""

from openbench.api import Component, hookimpl

METHODS = {
    "scout": ("pool:Scout", "Pool: the least familiar neighbourhoods, spread apart"),
}


@hookimpl
def openbench_components() -> list[Component]:
    return [
        Component("method", name, f"{__name__}.{target}", summary)
        for name, (target, summary) in METHODS.items()
    ]
