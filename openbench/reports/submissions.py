"""Adding records to a shared folder, and checking such a folder."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from openbench.api.record import Record
from openbench.errors import UsageError
from openbench.progress import track
from openbench.reports.pages import PAGES, require_own_pages, stale_pages, write_pages
from openbench.runs.records import record_files, record_path
from openbench.runs.sources import stored_records
from openbench.runs.verifying import verified
from openbench.storage.files import atomic


def submit(files: Sequence[Path], folder: Path) -> int:
    """Add all of the records or, if one is unsound, none. Returns how many were new.

    A run that is there already stays as it is.
    """
    require_own_pages(folder)
    records, faults = _verify(files)
    targets = {source: record_path(vars(record), folder) for source, record in records.items()}
    if faults := faults + _verify(list(filter(Path.exists, targets.values())))[1]:
        raise UsageError("\n".join(["Nothing was submitted.", *faults]))
    added = 0
    for source, target in targets.items():
        if not target.exists():
            added += 1
            for suffix in (".npz", ".json"):  # the trace first, so that no record is without one
                with atomic(target.with_suffix(suffix)) as scratch:
                    shutil.copyfile(source.with_suffix(suffix), scratch)
    folder.mkdir(parents=True, exist_ok=True)
    write_pages(folder, stored_records([folder]))
    return added


def audit(files: Sequence[Path], folders: Sequence[Path]) -> list[str]:
    """What is wrong with some records, and with the pages of those folders that have any."""
    records, faults = _verify(files)
    for folder in folders:
        if not faults and any((folder / name).exists() for name in PAGES):
            own = [records[file] for file in record_files([folder])]
            remedy = f"is out of date. Run `openbench submit --to {folder}`."
            faults += [f"{page} {remedy}" for page in stale_pages(folder, own)]
    return faults


def _verify(files: Sequence[Path]) -> tuple[dict[Path, Record], list[str]]:
    records, faults = {}, []
    for file in track(files, "Scoring again"):
        try:
            records[file] = verified(file)
        except UsageError as error:
            faults.append(str(error))
    return records, faults
