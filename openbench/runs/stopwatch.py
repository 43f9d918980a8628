"""Seconds by stage."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager


class Stopwatch:
    """A stage within another counts only once, so the stages add up to at most the total."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)
        self._open: list[str] = []

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        self._open.append(name)
        yield
        self._open.pop()
        self.seconds[name] += (elapsed := time.perf_counter() - started)
        if self._open and self._open[-1] != "total":
            self.seconds[self._open[-1]] -= elapsed
