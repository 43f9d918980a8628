"""Options are the fields of a component's dataclass."""

from collections.abc import Sequence
from dataclasses import field
from typing import TypeVar

T = TypeVar("T")


def option(
    default: T,
    help: str,
    *,
    at_least: float | None = None,
    at_most: float | None = None,
    tries: Sequence[object] = (),
) -> T:
    """A field with the help text that `openbench show` prints, and bounds for a number.

    `--pick NAME` picks among `tries` unless it is given values.
    """
    about = {"help": help, "bounds": (at_least, at_most), "tries": tuple(tries)}
    return field(default=default, metadata=about)
