"""The image files of a folder, and which of them can be read."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from openbench.data.folders import EXTENSIONS, files_under
from openbench.data.images import decode
from openbench.errors import UsageError, abridged
from openbench.progress import notify, track
from openbench.storage.digests import file_digest

MOST_IMAGES = 2_000_000
Faults = dict[str, str]  # why a file is skipped, by its printable path


def list_photos(folder: Path) -> tuple[list[Path], Faults]:
    """The files that can be opened, and the faults of the others."""
    if not folder.is_dir():
        raise UsageError(f"There is no folder at {folder}.")
    files = files_under(folder)
    if others := [printable(file) for file in files if file.suffix.lower() not in EXTENSIONS]:
        notify(f"Left out, as not in a known image format: {abridged(others, 3)}")
    if len(files) - len(others) > MOST_IMAGES:
        raise UsageError(f"{folder} holds over {MOST_IMAGES:,} images. Take it in parts.")
    photos, faults = [], {}
    for file in (file for file in files if file.suffix.lower() in EXTENSIONS):
        if printable(file) != str(file):
            faults[printable(file)] = "its name is not one line of UTF-8"
        elif not (os.access(file, os.R_OK) and file.is_file()):
            faults[str(file)] = "it cannot be opened"
        else:
            photos.append(file)
    return photos, faults


def inspect_photos(files: Sequence[Path]) -> tuple[dict[Path, str], Faults]:
    """A digest of each readable file's picture, and the faults of the others."""

    def inspect(file: Path) -> str | UsageError:
        try:
            return hashlib.sha256(decode(file, resolution=1).tobytes()).hexdigest()[:32]
        except UsageError as error:
            return error

    pictures, faults = {}, {}
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        results = track(threads.map(inspect, files), "Checking images", len(files))
        for file, result in zip(files, results, strict=True):
            if isinstance(result, str):
                pictures[file] = result
            else:
                faults[str(file)] = str(result).removeprefix(f"{file} (").removesuffix(")")
    return pictures, faults


def still_holds(path: Path, key: str) -> bool:
    """A camera gives its names again, so a file at the same path may be another photo."""
    return path.is_file() and file_digest(path) == key


def report_faults(faults: Mapping[str, str]) -> None:
    if faults:
        listed = abridged([f"{path} ({reason})" for path, reason in faults.items()])
        notify(f"Skipped {len(faults):,} unreadable: {listed}")


def printable(path: Path) -> str:
    text = str(path).encode(errors="backslashreplace").decode()
    return text.replace("\n", r"\n").replace("\r", r"\r")
