"""A user's own unlabelled images, with a person as the oracle."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from openbench.discover.stream.deployment import Deployment

__all__ = ["Deployment"]


def __getattr__(name: str) -> Any:
    """Import torch only for those who need it."""
    if name == "Deployment":
        return import_module("openbench.discover.stream.deployment").Deployment
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
