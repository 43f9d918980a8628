"""Naming runs by their method and by the options that set them apart."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

Identity = Mapping[str, Any]  # a record's fields


def label(method: str, changed: dict[str, Any]) -> str:
    """A method with the options that are not at their defaults, as `-o` would take them."""
    return " ".join([method, *(f"{name}={shown(value)}" for name, value in changed.items())])


def shown(value: object) -> str:
    """As it would be typed, except that a digest is cut short."""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return text[:8] if re.fullmatch("[0-9a-f]{32,}", text) else text


def distinct_options(runs: Sequence[Identity]) -> list[dict[str, Any]]:
    """Each run's changed method options, and those of other components that a sweep varied."""
    others = [
        {
            k: v
            for part, values in run["options"].items()
            if part != "method"
            for k, v in values.items()
        }
        for run in runs
    ]
    seen = defaultdict(set)
    for run, options in zip(runs, others, strict=True):
        for name, value in options.items():
            seen[run["benchmark"], name].add(repr(value))
    return [
        run["changed"] | {k: v for k, v in options.items() if len(seen[run["benchmark"], k]) > 1}
        for run, options in zip(runs, others, strict=True)
    ]


def distinct_names(runs: Sequence[Identity]) -> list[str]:
    pairs = zip(runs, distinct_options(runs), strict=True)
    return [label(run["method"], options) for run, options in pairs]


def run_names(runs: Sequence[Identity]) -> list[str]:
    pairs = zip(distinct_names(runs), runs, strict=True)
    return [f"{name} on {run['benchmark']}, seed {run['seed']}" for name, run in pairs]
