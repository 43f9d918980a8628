"""Mistakes that the user can mend."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class UsageError(Exception):
    """Names a cause and its remedy. The command line prints it and exits with status 2."""

    @staticmethod
    def from_loader(what: str, error: Exception, remedy: str) -> "UsageError":
        """For a model that a library could not load."""
        return UsageError(f"Could not load {what}: {one_line(error)}\n{remedy}")


class UnknownNameError(UsageError):
    """A name that is not among the choices; the message suggests the nearest."""

    def __init__(self, what: str, name: str, choices: Iterable[str]) -> None:
        self.choices = sorted(set(choices))
        nearest = get_close_matches(name.lower(), self.choices, n=1)
        if nearest:
            remedy = f"Did you mean '{nearest[0]}'?"
        elif self.choices:
            remedy = f"Choose from: {abridged(self.choices, 40)}."
        else:
            remedy = "There are none to choose from."
        super().__init__(f"Unknown {what} '{name}'. {remedy}")


def one_line(error: Exception) -> str:
    """The start of another library's message, which may run to pages."""
    text = " ".join(str(error).split())
    return text if isinstance(error, UsageError) else text[:300]


def abridged(items: Sequence[object], most: int = 5) -> str:
    """List the first few items and count the rest."""
    shown = ", ".join(map(str, items[:most]))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"
