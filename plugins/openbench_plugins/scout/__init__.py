"""openbench's own methods."""

from openbench.api import Component, hookimpl

METHODS = {
    "scout": ("pool:Scout", "Pool: the least familiar neighbourhoods, spread apart"),
    "scout-stream": ("stream:ScoutStream", "Running means, clustered afresh in a learned metric"),
    "scout-stream-al": ("active:ScoutStreamAL", "Scout that asks an oracle about near ties"),
}


@hookimpl
def openbench_components() -> list[Component]:
    return [
        Component("method", name, f"{__name__}.{target}", summary)
        for name, (target, summary) in METHODS.items()
    ]
