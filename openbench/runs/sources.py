"""Where records are read from: files, folders and tracking servers."""

import re
from collections.abc import Sequence
from pathlib import Path

from openbench.api.record import Record
from openbench.errors import UsageError
from openbench.registry.plugins import registry
from openbench.runs.records import read_records, record_files
from openbench.storage.home import home, shipped

Named = tuple[Path, str | None]


def stored_records(sources: Sequence[str | Path] = ()) -> list[Record]:
    """Those at the paths or URIs given, or else the shipped ones and the user's own."""
    if sources:
        files = [file for source in sources for file in _files_at(str(source))]
    else:
        files = [(file, None) for file in record_files([shipped("leaderboards"), home("runs")])]
    return [record for _, record in read_records(files)]


def own_files(runs: Sequence[str]) -> list[Path]:
    """The record files that some words name: a record, its trace, a folder, or an id's start."""
    files = []
    for word in runs:
        path = Path(word).expanduser()
        path = path.with_suffix(".json") if path.suffix == ".npz" else path
        if path.exists():
            found = record_files([path])
        elif re.fullmatch("[0-9a-f]{6,64}", word):
            found = sorted(home("runs").glob(f"*/*-{word[:12].ljust(12, '?')}.json"))
        else:
            found = []
        if not found:
            raise UsageError(
                f"'{word}' names no record. Give a run's id, or files or folders such as those "
                f"in {home('runs')}."
            )
        files += found
    return list(dict.fromkeys(files))


def _files_at(source: str) -> list[Named]:
    if re.match(r"[A-Za-z][\w+.-]+://", source):
        if not (answers := registry().gather("openbench_fetch_records", uri=source)):
            raise UsageError(f"No plugin reads {source}. Give a path, or an MLflow server's URL.")
        return answers[0]
    if not (path := Path(source).expanduser()).exists():
        raise UsageError(f"There is no file or folder {source}. A server's URL starts with http.")
    return [(file, None) for file in record_files([path])]
