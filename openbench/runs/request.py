"""What a user asked to run, checked before any library is loaded."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

from openbench.errors import UsageError

T = TypeVar("T")

MOST_SEEDS = 1000
MOST_JOBS = 256


@dataclass(frozen=True)
class Request:
    methods: Sequence[str | type]
    benchmarks: Sequence[str | Path]
    seeds: Sequence[int]
    options: Mapping[str, Any]
    sweep: Mapping[str, Sequence[Any]]
    pick: Mapping[str, Sequence[Any]]  # without values, the option's own are tried
    data: Path | None = None
    encoder: str | None = None
    device: str | None = None
    protocol: str | None = None
    oracle: str | None = None

    def __post_init__(self) -> None:
        if not (self.methods and self.benchmarks):
            raise UsageError("Name a method and a benchmark; `openbench list` shows them.")
        if empty := [name for name, values in self.sweep.items() if not values]:
            raise UsageError(f"The sweep over {empty[0]} has no values.")
        if both := self.options.keys() & self.sweep.keys():
            raise UsageError(f"The option {both.pop()} is both set and swept. Keep one.")
        if both := self.pick.keys() & {*self.options, *self.sweep}:
            raise UsageError(f"The option {both.pop()} is both given and picked. Keep one.")

    def option_sets(self) -> list[dict[str, Any]]:
        """The options at each point of the sweep."""
        points = (zip(self.sweep, point, strict=True) for point in product(*self.sweep.values()))
        return [{**self.options, **dict(point)} for point in points]


@dataclass(frozen=True)
class Spread:
    """Which of a request's runs are carried out, and by whom."""

    jobs: int = 1
    shard: str | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.jobs, int) and 1 <= self.jobs <= MOST_JOBS):
            raise UsageError(f"--jobs takes a number from 1 to {MOST_JOBS}, not {self.jobs!r}.")
        if self.jobs > 1 and self.scheduler:
            raise UsageError("A scheduler's workers decide how many runs go at once. Drop --jobs.")
        self.share(0)

    def share(self, count: int) -> slice:
        """This shard's part of so many runs. Job arrays count from 0 or 1, so N stands for 0."""
        match = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", str(self.shard or "0/1"))
        index, shards = map(int, match.groups()) if match else (0, 0)
        if not shards or index > shards:
            raise UsageError(f"Cannot read the shard '{self.shard}'. Write I/N, with I up to N.")
        index %= shards
        return slice(count * index // shards, count * (index + 1) // shards)


def listed(given: str | T | Iterable[str | T]) -> list[str | T]:
    """One thing, several, or names separated by commas. A path may hold a comma."""
    if isinstance(given, str):
        names = [given] if Path(given).name and Path(given).exists() else given.split(",")
        return list(dict.fromkeys(name.strip() for name in names if name.strip()))
    return list(dict.fromkeys(given)) if isinstance(given, Iterable) else [given]


def parse_seeds(given: int | str | Iterable[int]) -> list[int]:
    """Ids and inclusive ranges, such as `0-2,7`."""
    text = (
        ",".join(map(str, given))
        if isinstance(given, Iterable) and not isinstance(given, str)
        else str(given)
    )
    seeds: list[int] = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*(\d{1,9})\s*(?:-\s*(\d{1,9})\s*)?", part)
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
        if not span:
            raise UsageError(f"Cannot read the seeds '{text}'. Write 0, or 0-4, or 0,2,5.")
        if len(seeds) + len(span) > MOST_SEEDS:
            raise UsageError(f"At most {MOST_SEEDS:,} seeds run at once.")
        seeds += span
    return list(dict.fromkeys(seeds))
