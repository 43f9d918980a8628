"""Timing two ways of doing one job, side by side."""

import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from statistics import median
from typing import Any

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


def row(stage: str, size: str, peer: str, theirs: float, ours: float, agreement: str = "") -> Row:
    return [stage, size, peer, f"{theirs:.3g}", f"{ours:.3g}", f"{theirs / ours:.1f}×", agreement]
