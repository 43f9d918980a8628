"""The name that a path's runs go by."""

from pathlib import Path

from openbench.registry.plugins import registry

UNOFFICIAL = "-unofficial"


def path_name(path: Path) -> str:
    """Its last part, marked if a registered benchmark has that name."""
    name = path.resolve().name
    taken = name.lower() in {component.name for component in registry().of_kind("benchmark")}
    return name + UNOFFICIAL * taken
