"""Every method's whole run on features, by the command line and from Python, at two sizes.

The command pays for its imports each time. Python's calls share one process, as in a notebook.
"""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from synthetic import even_labels, power_law_labels, writer
from timing import Job, Row, command, empty_home, measure

import openbench
from openbench.api import StreamMethod
from openbench.registry.lookup import lookup
from openbench.registry.plugins import registry

HEADER = [
    *("Method", "Small: command (s)", "Python (s)"),
    *("Large: command (s)", "Python (s)", "Command's memory (GB)"),
]
WIDTH, APART = 256, 3
# The large ones have ten times the items of cub-crops and of cifar100-lt, and as many classes.
STREAMS = even_labels(600, 20), even_labels(60_000, 200)
POOLS = power_law_labels(1_000, 20), power_law_labels(108_000, 100)
# Further epochs and rounds repeat the same work, and alignment has its own stage.
SHORT = {"epochs": 2, "rounds": 3, "head_width": 256, "text_loss": False, "align": False}
OWN = {"dp-boa": {"dimensions": 64}}  # its cost grows with their square


def options_of(method: str) -> dict[str, Any]:
    found = lookup("method", method)
    names = found.options if issubclass(found.cls, StreamMethod) else ("epochs", "rounds")
    return {k: v for k, v in SHORT.items() if k in names} | OWN.get(method, {})


def calls(methods: list[str], file: Path, device: str) -> Job:
    def call(method: str) -> float:
        started = time.perf_counter()
        with empty_home():
            openbench.run(method, file, options=options_of(method), device=device)
        return time.perf_counter() - started

    return lambda: [call(method) for method in methods]


def cold(method: str, file: Path, device: str) -> tuple[float, float]:
    flags = [f"-o{name}={value}" for name, value in options_of(method).items()]
    with empty_home():
        return command("run", method, file, "--device", device, *flags)


def rows(nothing: None, device: str) -> Iterator[Row]:
    names = [component.name for component in registry().of_kind("method")]
    streams = [name for name in names if issubclass(lookup("method", name).cls, StreamMethod)]
    for methods, sizes in ((streams, STREAMS), ([n for n in names if n not in streams], POOLS)):
        with empty_home() as folder:
            files, python = [folder / "small.npz", folder / "large.npz"], []
            for file, labels in zip(files, sizes, strict=True):
                measure(writer, file, labels, APART, WIDTH, repeats=1, warm=False)
                python.append(
                    measure(calls, methods, file, device, repeats=1, warm=file == files[0])[1]
                )
            for method, quick, slow in zip(methods, *python, strict=True):
                (small, _), (large, memory) = (cold(method, file, device) for file in files)
                cells = (
                    f"{small:.1f}",
                    f"{quick:.2f}",
                    f"{large:.1f}",
                    f"{slow:.1f}",
                    f"{memory:.1f}",
                )
                yield [f"`{method}`", *cells]
