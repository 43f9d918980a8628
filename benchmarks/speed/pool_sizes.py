"""Whole commands on pools of the ACIL paper's sizes: their time and their peak memory."""

from collections.abc import Iterator
from pathlib import Path

from synthetic import listed_labels, power_law_labels, writer
from timing import Row, command, empty_home, measure

from openbench_plugins.acil import METHODS

HEADER = ["Pool", "Run", "Seconds", "Memory (GB)"]
APART = 0.4  # the classes overlap, so training lasts
ROUNDS = "--batch 1500 --rounds 15"
# The last of 15 rounds of 3,000, which needs the most. Memory does not depend on the epochs.
LAST_ROUND = "--batch 42000 --rounds 2 -o budget=45000 -o epochs=1"


def rows(places: Path, device: str) -> Iterator[Row]:
    for labels, flags, methods in (
        (listed_labels(places), ROUNDS, ["committee"]),
        (power_law_labels(113_000, 2_917), LAST_ROUND, list(METHODS)),
    ):
        with empty_home() as folder:
            measure(writer, file := folder / "pool.npz", labels, APART, repeats=1, warm=False)
            for method in methods:
                seconds, memory = command("run", method, file, *flags.split(), "--device", device)
                pool = f"{len(labels):,} items, {labels.max() + 1:,} classes"
                yield [pool, f"`{method} {flags}`", f"{seconds:.0f}", f"{memory:.1f}"]
