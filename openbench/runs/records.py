"""Records on disk: one JSON file a run, with its trace beside it."""

import json
import re
import zlib
from collections.abc import Iterable
from dataclasses import asdict
from itertools import chain
from math import fsum, isfinite
from pathlib import Path
from types import NoneType
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile, ZipFile

from openbench.api.record import Record
from openbench.errors import UsageError
from openbench.progress import notify
from openbench.runs.names import Identity
from openbench.storage.digests import digest
from openbench.storage.files import atomic
from openbench.storage.home import home

if TYPE_CHECKING:
    from openbench.api.protocol import Trace

MOST_RECORD_BYTES = 100 * 10**6
MOST_TRACE_BYTES = 2 * 10**9


def run_id(identity: Identity) -> str:
    names = {key: identity[key] for key in ("method", "benchmark", "seed")}
    options = identity["options"]
    own = [options[part] for part in ("method", "learner") if part in options]
    return digest(names, identity["setting"], identity["digests"], *own)


def record_path(identity: Identity, root: Path | None = None) -> Path:
    """Where a run's record belongs, by default among the user's own."""
    parts = (identity["benchmark"], identity["method"], identity["id"][:12])
    folder, stem, short = (re.sub(r"[^\w-]+", "_", name)[:60] for name in parts)
    return (root or home("runs")) / folder / f"{stem}-seed{identity['seed']}-{short}.json"


def to_json(value: Any) -> str:
    """JSON for records, or anything that holds them."""
    return json.dumps(value, indent=2, default=lambda v: asdict(v) if type(v) is Record else str(v))


def save_record(path: Path, record: Record, trace: "Trace") -> None:
    """The trace goes first, so that no record is ever without one."""
    import numpy as np

    with atomic(path.with_suffix(".npz")) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **trace)
    with atomic(path) as scratch:
        scratch.write_text(to_json(record) + "\n", "utf-8")


def read_trace(record_file: Path) -> "Trace":
    import numpy as np

    path = record_file.with_suffix(".npz")
    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_TRACE_BYTES:
                raise ValueError(f"it holds over {MOST_TRACE_BYTES // 10**9} GB")
        with np.load(path, allow_pickle=False) as arrays:
            return dict(arrays)
    except (OSError, BadZipFile, EOFError, MemoryError, ValueError, zlib.error) as error:
        raise UsageError(f"Cannot read the trace {path} ({error}).") from error


def read_record(path: Path, name: str | None = None) -> Record:
    """Messages call the file by `name`, if it is only a copy."""
    name = name or str(path)
    try:
        if path.stat().st_size > MOST_RECORD_BYTES:
            raise ValueError(f"it is over {MOST_RECORD_BYTES // 10**6} MB")
        values = json.loads(path.read_bytes())
        if values["format"] > Record.format:
            raise UsageError(f"{name} is from a later openbench. Upgrade to read it.")
        record = Record(**values)
        _check_types(record)
    except KeyError as error:
        raise UsageError(f"{name} is not a whole run record (it lacks {error}).") from error
    except (OSError, ArithmeticError, RecursionError, TypeError, ValueError) as error:
        raise UsageError(f"{name} is not a whole run record ({error}).") from error
    return record


def record_files(places: Iterable[Path]) -> list[Path]:
    """The files given, and those in the folders given."""
    return [f for p in places for f in ([p] if p.is_file() else sorted(p.rglob("*.json")))]


def read_records(files: Iterable[tuple[Path, str | None]]) -> list[tuple[Path, Record]]:
    """From files with their names. A damaged one is reported and hides no other."""
    records = []
    for path, name in files:
        try:
            records.append((path, read_record(path, name)))
        except UsageError as error:
            notify(f"Skipped: {error}")
    return records


def _check_types(record: Record) -> None:
    """All that reports rely on, so that none fails over one record."""
    tables = [record.metrics, record.seconds, record.curves, record.options, record.provenance]
    tables += [record.setting, record.changed, record.digests]
    if set(map(type, tables)) != {dict}:
        raise ValueError("a part is missing")
    if set(map(type, [record.options["method"], *record.options.values()])) != {dict}:
        raise ValueError("its options are not by component")
    names = (record.id, record.method, record.benchmark, record.training)
    if set(map(type, [*names, record.provenance["finished"]])) != {str}:
        raise ValueError("a name is not text")
    if type(record.seed) is not int:
        raise ValueError("its seed is not a whole number")
    if not set(map(type, record.curves.values())) <= {list}:
        raise ValueError("a curve is not a list")
    numbers = list(chain(record.metrics.values(), *record.curves.values()))
    if not set(map(type, numbers)) <= {int, float, bool, NoneType}:
        raise ValueError("a metric is not a number")
    fsum(map(abs, filter(None, numbers)))  # raises if one is beyond a float's range
    if not isfinite(record.seconds["total"] + sum(record.seconds.values())):
        raise ValueError("its seconds are not numbers")
