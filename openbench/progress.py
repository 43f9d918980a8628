"""Progress bars and notices, all on standard error."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

T = TypeVar("T")

LOG_EVERY_SECONDS = 30

_console = Console(stderr=True, markup=False, highlight=False, emoji=False)
_listeners: list[list[str]] = []


def notify(message: str) -> None:
    """Tell the user something without disturbing a bar or the standard output."""
    _console.print(message, soft_wrap=True)
    for heard in _listeners:
        heard.append(message)


@contextmanager
def overhearing() -> Iterator[list[str]]:
    """Yield a list that collects the notices, so that they can be given again."""
    _listeners.append([])
    try:
        yield _listeners[-1]
    finally:
        _listeners.pop()


@contextmanager
def progress(description: str, total: int) -> Iterator[Callable[[int], None]]:
    """Show a bar with a time estimate, and yield the function that advances it.

    A log file cannot show a bar, so it gets a line now and then.
    """
    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        console=_console,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=2,
        disable=not _console.is_terminal,
    )
    task = bar.add_task(description, total=total)
    started = logged = time.monotonic()
    done = 0

    def advance(amount: int) -> None:
        nonlocal done, logged
        done += amount
        bar.advance(task, amount)
        if bar.disable and done and (now := time.monotonic()) - logged > LOG_EVERY_SECONDS:
            left = timedelta(seconds=round((now - started) * (total - done) / done))
            line = f"{description}: {done:,} of {total:,}, about {left} left"
            _console.print(line, soft_wrap=True)
            logged = now

    with bar:
        yield advance


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Iterate under a progress bar. Give `total` for anything but a sequence."""
    count = len(items) if isinstance(items, Sequence) else total or 0
    with progress(description, count) as advance:
        for item in items:
            yield item
            advance(1)
