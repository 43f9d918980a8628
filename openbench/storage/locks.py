"""Keeping processes from doing the same work twice. A lock ends with its holder, even if killed."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from filelock import BaseFileLock, FileLock, Timeout

from openbench.progress import notify
from openbench.storage.home import cache


@contextmanager
def exclusive(name: str, work: str) -> Iterator[None]:
    """Wait until no other process holds this name, and hold it."""
    lock = _lock(name)
    if not _take(lock):
        notify(f"Waiting for another process, which is {work}.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def in_turn(job: str, parts: Iterable[str]) -> Iterator[str]:
    """Each part of a job while holding it: first those that no other process is working on."""
    busy = []
    for part in parts:
        if not _take(lock := _lock(f"{job}-{part}")):
            busy.append(part)
            continue
        try:
            yield part
        finally:
            lock.release()
    for part in busy:
        with _lock(f"{job}-{part}"):
            yield part


def _lock(name: str) -> BaseFileLock:
    return FileLock(cache("locks", f"{name}.lock"))


def _take(lock: BaseFileLock) -> bool:
    with suppress(Timeout):
        lock.acquire(blocking=False)
    return lock.is_locked
