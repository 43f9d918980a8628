"""SHA-256 names for values, arrays and files."""

import hashlib
import json
import os
import time
from collections.abc import Collection, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from openbench.progress import track
from openbench.storage.digest_index import DigestIndex
from openbench.storage.watching import depends_on

if TYPE_CHECKING:
    from numpy.typing import NDArray

SETTLED_NS = 2_000_000_000  # a younger file could change again under the same timestamp


def digest(*values: object) -> str:
    """Name JSON-like values, whatever the order of their keys."""
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()


def array_digest(array: "NDArray[Any]") -> str:
    """Name an array by its type, shape and values."""
    return digest(array.dtype.str, array.shape, hashlib.sha256(array.ravel().data).hexdigest())


def file_digest(path: Path, algorithm: str = "sha256") -> str:
    """Name one file by its content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


def paths_digest(paths: Collection[Path]) -> str:
    """Name what some options point to: a file by its content, and a folder by its place."""
    depends_on(paths)
    return digest([file_digests([path]) if path.is_file() else path for path in paths])


def settled(stat: os.stat_result, moment: int) -> bool:
    """Whether a file was last changed well before a moment."""
    return moment - max(stat.st_mtime_ns, stat.st_ctime_ns) > SETTLED_NS


def file_digests(paths: Sequence[Path]) -> list[str]:
    """Name files by their content, reading only those that changed since they were last read."""
    depends_on(paths)
    digests, learned = [], []
    with closing(DigestIndex()) as index:
        for path in track(paths, "Fingerprinting files"):
            stat = path.stat()
            stamp = repr((str(path), stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
            digests.append((known := index.get(stamp)) or file_digest(path))
            if not known and settled(stat, time.time_ns()):
                learned.append((stamp, digests[-1]))
        index.add(learned)
    return digests
