"""Timing two ways of doing one job, side by side."""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from subprocess import Popen
from typing import Any
from unittest.mock import patch

Job = Callable[[], Any]
Row = list[str]

HEADER = ["Stage", "Input", "Against", "Theirs (s)", "Ours (s)", "Ratio", "Agreement"]


def _measure(set_up: Callable[[], Job], repeats: int, warm: bool) -> tuple[float, Any]:
    job, times = set_up(), []
    for _ in range(repeats + warm):
        started = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - started)
    return median(times[warm:]), result


def measure(
    set_up: Callable[..., Job], *arguments: Any, repeats: int = 3, warm: bool = True
) -> tuple[float, Any]:
    """The median seconds of the job that `set_up` returns, and its result.

    Each side gets a process of its own, since openbench changes how its process allocates memory.
    A job must return only once the device has finished.
    """
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_measure, partial(set_up, *arguments), repeats, warm).result()


def process(*arguments: object) -> tuple[float, float]:
    """Python's seconds from start to exit, and its peak resident set in GB, as Linux reports it."""
    words = [sys.executable, *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        _, status, usage = os.wait4(Popen(words, stdout=output, stderr=output).pid, 0)
        if status:
            output.seek(0)
            raise RuntimeError(f"{' '.join(words)} failed:\n{output.read()}")
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9


def command(*words: object) -> tuple[float, float]:
    return process("-m", "openbench", *words)


@contextmanager
def empty_home() -> Iterator[Path]:
    """Nothing is cached or recorded within it, but for the hub's models."""
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, OPENBENCH_HOME=folder):
        yield Path(folder)


def row(stage: str, size: str, peer: str, theirs: float, ours: float, agreement: str = "") -> Row:
    return [stage, size, peer, f"{theirs:.3g}", f"{ours:.3g}", f"{theirs / ours:.1f}×", agreement]
