"""Whole commands on pools of the ACIL paper's sizes: their time and their peak memory."""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from subprocess import DEVNULL, Popen

import numpy as np
from numpy.typing import NDArray
from synthetic import features_of, listed_labels, power_law_labels
from timing import Job, Row, measure

from openbench_plugins.acil import METHODS

HEADER = ["Pool", "Run", "Seconds", "Memory (GB)"]
APART = 0.4  # the classes overlap, so training lasts
ROUNDS = "--batch 1500 --rounds 15"
# The last of 15 rounds of 3,000, which needs the most. Memory does not depend on the epochs.
LAST_ROUND = "--batch 42000 --rounds 2 -o budget=45000 -o epochs=1"


def writer(file: Path, labels: NDArray[np.int64]) -> Job:
    return lambda: np.savez(file, features=features_of(labels, APART), labels=labels)


def command(method: str, file: Path, flags: str, device: str) -> tuple[float, float]:
    """Seconds from start to exit, and the peak resident set in GB, as Linux reports it."""
    words = ["run", method, str(file), *flags.split(), "--device", device]
    started = time.perf_counter()
    child = Popen([sys.executable, "-m", "openbench", *words], stdout=DEVNULL, stderr=DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"openbench {' '.join(words)} failed.")
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9


def rows(places: Path, device: str) -> Iterator[Row]:
    for labels, flags, methods in (
        (listed_labels(places), ROUNDS, ["committee"]),
        (power_law_labels(113_000, 2_917), LAST_ROUND, list(METHODS)),
    ):
        with tempfile.TemporaryDirectory() as folder:
            # In another process, since a child's peak starts from its parent's.
            measure(writer, file := Path(folder, "pool.npz"), labels, repeats=1, warm=False)
            for method in methods:
                seconds, memory = command(method, file, flags, device)
                pool = f"{len(labels):,} items, {labels.max() + 1:,} classes"
                yield [pool, f"`{method} {flags}`", f"{seconds:.0f}", f"{memory:.1f}"]
