"""Writing files whole, and knowing whether they will fit."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.filesize import decimal

from openbench.errors import UsageError

RESERVE_BYTES = 200_000_000  # left free for checkpoints, records and everybody else


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` once it is written in full and on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def is_full_disk(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def free_bytes(folder: Path) -> int:
    """What may still be written under a folder."""
    folder.mkdir(parents=True, exist_ok=True)
    return max(shutil.disk_usage(folder).free - RESERVE_BYTES, 0)


def require_space(folder: Path, size: int, purpose: str) -> None:
    """Refuse work whose output will not fit."""
    if size > (free := free_bytes(folder)):
        raise UsageError(
            f"Too little disk space: {purpose} needs {decimal(size)} in {folder}, which has "
            f"{decimal(free)} beyond the {decimal(RESERVE_BYTES)} that are kept free. Free some "
            "(see `openbench cache list`), or set OPENBENCH_HOME to a larger disk."
        )
