"""The whole extension story: one hook to declare components, and hooks for runs and records.

A plugin is a module of `@hookimpl` functions, named in the entry-point group `openbench`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

import pluggy

from openbench.api.record import Record

hookspec = pluggy.HookspecMarker("openbench")
hookimpl = pluggy.HookimplMarker("openbench")

Kind = Literal[
    "method", "benchmark", "encoder", "text-encoder", "oracle", "protocol", "learner", "pretrainer"
]
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True)
class Component:
    """Something that users can name. Its code is not imported until they do."""

    kind: Kind
    name: str
    target: str  # "module:Class", or the path of a benchmark's TOML file
    summary: str = ""
    catch_all: bool = False  # takes any unregistered name of its kind as its `model` option


@hookspec
def openbench_components() -> Iterable[Component]:
    """Declare components. Every command calls this, so import nothing heavy."""
    raise NotImplementedError


@hookspec
def openbench_run_started(method: str, benchmark: str, seed: int) -> None:
    """A run is about to start."""


@hookspec
def openbench_run_finished(record: Record, path: Path) -> None:
    """A run's record has been saved at `path`. An exception here is reported and costs no run."""


@hookspec
def openbench_send_records(records: Sequence[tuple[Path, Record]]) -> int | None:
    """`openbench send`: pass on those that your service lacks, and return how many that was."""


@hookspec
def openbench_fetch_records(uri: str) -> list[tuple[Path, str]] | None:
    """`--from URI`: a local copy and a name for each record there, or None if it is not yours."""
