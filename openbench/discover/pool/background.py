"""Refilling the queue while a person labels."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from openbench.discover.pool.upcoming import needs_refill
from openbench.discover.project import Project
from openbench.errors import UsageError
from openbench.progress import notify

POLL_SECONDS = 0.25


@contextmanager
def refilling(folder: Path, device: str | None) -> Iterator[Callable[[], bool]]:
    """Yields a check that the strategy is still at work.

    It has a process of its own. In a thread, importing torch would hold up every request.
    """
    context = multiprocessing.get_context("spawn")
    process = context.Process(target=_keep_filled, args=(folder, device), daemon=True)
    process.start()
    try:
        yield process.is_alive
    finally:
        process.kill()
        process.join()


def _keep_filled(folder: Path, device: str | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # it takes every core, and the page comes first
        os.nice(19)
    from openbench.discover.pool.picker import Picker

    parent = multiprocessing.parent_process()
    assert parent
    try:
        with Project(folder, "pool") as project:
            picker = Picker(device)
            while parent.is_alive():
                if needs_refill(project):
                    picker.refill(project)
                parent.join(POLL_SECONDS)
    except UsageError as error:
        notify(f"The strategy has stopped. {error}")
