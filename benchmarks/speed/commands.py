"""Whole processes, from start to exit, against the least that they could cost."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from timing import Job, Row, measure, row

FLOORS = {"click": ["-c", "import click"], "torch": ["-c", "import torch"]}
DIGITS = ["-m", "openbench", "run", "sync-al", "digits"]
POOL = ["-m", "openbench", "run", "committee", "digits-lt"]
CASES = [
    ("`openbench --help`", ["-m", "openbench", "--help"], "click", False),
    ("`openbench list`", ["-m", "openbench", "list"], "click", False),
    ("`openbench leaderboard`", ["-m", "openbench", "leaderboard"], "click", False),
    ("`openbench run sync-al digits`", DIGITS, "torch", True),
    ("`openbench run sync-al digits`", DIGITS, "torch", False),
    (
        "`openbench.run(...)`, the same",
        ["-c", "import openbench as o; o.run('sync-al', 'digits')"],
        "torch",
        True,
    ),
    ("`openbench run committee digits-lt`", POOL, "torch", True),
    ("`openbench run committee digits-lt`", POOL, "torch", False),
    (
        "`openbench.run(...)`, the same",
        ["-c", "import openbench as o; o.run('committee', 'digits-lt')"],
        "torch",
        True,
    ),
]


def process(arguments: list[str], cold: bool) -> Job:
    def job() -> None:
        with tempfile.TemporaryDirectory() as empty:
            environment = os.environ | ({"OPENBENCH_HOME": empty} if cold else {})
            command = [sys.executable, *arguments]
            subprocess.run(command, env=environment, check=True, capture_output=True)

    return job


def rows(images: list[Path], device: str) -> Iterator[Row]:
    floors = {name: measure(process, arguments, False)[0] for name, arguments in FLOORS.items()}
    for name, arguments, floor, cold in CASES:
        seconds, _ = measure(process, arguments, cold, repeats=1 if cold else 5, warm=not cold)
        state = "nothing cached" if cold else "repeated"
        yield row(name, state, f"importing {floor}", floors[floor], seconds)
