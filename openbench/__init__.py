"""Benchmark how well methods discover image classes that nobody has labelled."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from openbench.errors import UsageError

if TYPE_CHECKING:
    from openbench.runs.runner import run

__all__ = ["UsageError", "run"]

# The hub's client reads this once, when it is first imported.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


def __getattr__(name: str) -> Any:
    """Import the runner on first use."""
    if name == "run":
        return import_module("openbench.runs.runner").run
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
