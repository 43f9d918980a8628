"""What is kept of a run."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Record:
    """One finished run, as its JSON file holds it. docs/runs.md describes each field."""

    format: int = 2
    id: str
    method: str
    benchmark: str
    seed: int
    training: str
    metrics: dict[str, float | None]
    seconds: dict[str, float]
    setting: dict[str, Any]  # runs are ranked together only when this is equal
    options: dict[str, Any]
    changed: dict[str, Any]  # the method's and learner's options that are not at their defaults
    digests: dict[str, str]
    provenance: dict[str, Any]
    curves: dict[str, list[float | None]] = field(default_factory=dict)  # format 1 had none
