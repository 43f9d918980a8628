"""Answering a finished request again without planning it, which would load torch and the model.

A note names the request's records and all that its plan read. It holds while none of that has been
touched. In any doubt the request is planned in full, which still finds the finished runs.
"""

import json
import os
import platform
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from openbench.errors import UsageError
from openbench.progress import notify, overhearing
from openbench.runs.names import run_names
from openbench.runs.records import read_record, record_path
from openbench.runs.request import Request, Spread
from openbench.runs.results import Results
from openbench.storage.digests import SETTLED_NS, digest
from openbench.storage.files import atomic
from openbench.storage.home import cache, home
from openbench.storage.watching import watching

SHELL_VARIABLES = ("_", "OLDPWD", "PWD", "SHLVL")
IMPORTABLE = ("*.py", "*/__init__.py", "*-info/entry_points.txt")
MODEL_FILES = ("models--*/refs/*", "models--*/snapshots/*/**/*", "checkpoints/*")

Stamp = tuple[int, int, int, int] | None  # inode, size and both times; or nothing is there


class Repeat:
    """One request's note."""

    def __init__(self, request: Request, spread: Spread) -> None:
        self._note, self._surroundings = _note_of(request, spread), _surroundings()

    def recall(self) -> Results | None:
        if not self._note:
            return None
        try:
            note = json.loads(self._note.read_bytes())
            if self._surroundings not in note["surroundings"]:
                return None
            paths = note["paths"] + _downloads(note["stores"]) + _importable(note["search"])
            if digest(_stamps(paths)) != note["stamps"]:
                return None
            results = Results(read_record(home(path)) for path in note["records"])
        except (OSError, KeyError, ValueError, UsageError):
            return None
        for message in note["notices"]:
            notify(message)
        for number, name in enumerate(run_names([vars(record) for record in results]), 1):
            notify(f"[{number}/{len(results)}] {name}: finished already")
        return results

    @contextmanager
    def planning(self) -> Iterator[None]:
        self._planned_at = time.time_ns()
        with watching() as self._watch, overhearing() as self._notices:
            yield
        self._downloads = _downloads(_model_stores())
        # Planning itself may have written these, so their age says nothing: they are stamped now.
        self._downloaded = _stamps(self._downloads)

    def remember(self, results: Results) -> None:
        if not (self._note and self._watch.complete):
            return
        passing = ("/dev/", "/proc/", "/sys/", f"{cache()}{os.sep}")
        read = [p for p in self._watch.paths - {*self._downloads} if not p.startswith(passing)]
        if not _settled(data := _stamps(read), self._planned_at):
            return
        loaded = _loaded()
        code, rest = map(_stamps, (loaded, _importable(sys.path)))
        # A long-lived process may still be running code that has since been edited on disk.
        if not (_settled(rest, self._planned_at) and _settled(code, _process_start())):
            return
        note = {
            "surroundings": [self._surroundings, _surroundings()],  # libraries set variables
            "paths": read + loaded,
            "stores": _model_stores(),
            "search": sys.path,
            "stamps": digest(data + code + self._downloaded + rest),
            "records": [str(record_path(vars(r)).relative_to(home())) for r in results],
            "notices": self._notices,
        }
        with suppress(OSError), atomic(self._note) as scratch:  # the results matter, not the note
            scratch.write_text(json.dumps(note), "utf-8")


def _note_of(request: Request, spread: Spread) -> Path | None:
    """None if the answer depends on other records or on a cluster, or the request holds objects."""
    if request.pick or spread.scheduler:
        return None
    try:
        text = json.dumps(vars(request), default=lambda path: {"path": os.fspath(path)})
    except TypeError:
        return None
    return cache("repeats", f"{digest(text, spread.shard, Path.cwd())}.json")


def _surroundings() -> str:
    """The hardware decides an encoder's precision, and takes another host or boot to change."""
    variables = {k: v for k, v in os.environ.items() if k not in SHELL_VARIABLES}
    return digest(platform.node(), psutil.boot_time(), sys.executable, sys.path, variables)


def _model_stores() -> list[str]:
    import torch
    from huggingface_hub.constants import HF_HUB_CACHE

    return [HF_HUB_CACHE, torch.hub.get_dir()]


def _downloads(stores: Iterable[str]) -> list[str]:
    """Datasets and where they are said to be, and models, whose weights native code reads."""
    return _matches([home("data")], ["*"]) + _matches(stores, MODEL_FILES)


def _loaded() -> list[str]:
    # Not getattr, which makes a lazy module load.
    modules = (getattr(module, "__dict__", {}) for module in list(sys.modules.values()))
    return [file for module in modules if isinstance(file := module.get("__file__"), str)]


def _importable(folders: Iterable[str]) -> list[str]:
    """So that a new module or plugin is noticed."""
    return _matches(folders, IMPORTABLE)


def _matches(folders: Iterable[str | Path], patterns: Sequence[str]) -> list[str]:
    places = (Path(folder).glob(pattern) for folder in folders for pattern in patterns)
    return sorted(str(path) for paths in places for path in paths)


def _stamps(paths: Iterable[str]) -> list[Stamp]:
    """A folder's times change when a file is added to it or removed."""
    stamps: list[Stamp] = []
    for path in paths:
        try:
            stat = os.stat(path)  # noqa: PTH116 (making a Path of each would take longer)
            stamps.append((stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
        except OSError:
            stamps.append(None)
    return stamps


def _settled(stamps: Sequence[Stamp], moment: int) -> bool:
    return all(max(stamp[2:]) < moment - SETTLED_NS for stamp in stamps if stamp)


def _process_start() -> int:
    return int(psutil.Process().create_time() * 1e9)
