"""Options are the fields of a component's dataclass."""

from dataclasses import field
from typing import TypeVar

T = TypeVar("T")


def option(
    default: T, help: str, *, at_least: float | None = None, at_most: float | None = None
) -> T:
    """A field with the help text that `openbench show` prints, and bounds for a number."""
    return field(default=default, metadata={"help": help, "bounds": (at_least, at_most)})
