"""Conformance checks for plugin authors: `openbench check`, or `check` in a test."""

from openbench.testing.conformance import check

__all__ = ["check"]
