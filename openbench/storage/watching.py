"""Finding out which files and folders some work depends on."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from types import ModuleType
from typing import Any

# What these read is code, which is found in `sys.modules`. They also list folders that hold more.
IMPORTERS = ("importlib", "_frozen_importlib", "pkgutil")


@dataclass(eq=False)
class Watch:
    modules_before: dict[str, ModuleType] = field(default_factory=lambda: dict(sys.modules))
    paths: set[str] = field(default_factory=set)
    complete: bool = True  # false once the work may depend on something else


_watches: list[Watch] = []


@contextmanager
def watching() -> Iterator[Watch]:
    """Collect all that Python opens for reading or lists, whichever library or plugin asks."""
    _install()
    _watches.append(watch := Watch())
    try:
        yield watch
    finally:
        _watches.remove(watch)


def depends_on(paths: Iterable[os.PathLike[str]]) -> None:
    """For what Python is not seen to open: absent, known from a cache, or read by native code."""
    if _watches:
        _add(list(map(os.fspath, paths)))


def depends_on_import_of(module: str) -> None:
    """A module may read files as it loads, and that was seen only if it loaded just now."""
    for watch in _watches:
        watch.complete &= watch.modules_before.get(module) is not sys.modules.get(module)


def depends_on_unknown() -> None:
    for watch in _watches:
        watch.complete = False


def _add(paths: list[str]) -> None:
    for watch in _watches:
        watch.paths.update(paths)


@cache
def _install() -> None:
    """Once, since Python cannot remove an audit hook."""
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if not _watches or event not in ("open", "os.listdir", "os.scandir"):
        return
    path, caller = arguments[0] or os.curdir, sys._getframe().f_back
    writing = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    importing = caller and caller.f_globals.get("__name__", "").startswith(IMPORTERS)
    if not (isinstance(path, int) or writing or importing):
        _add([os.fsdecode(path)])
