"""Refusing unusable images now, and all at once, rather than an hour from now."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from openbench.api.benchmark import ImageSource
from openbench.data.images import MOST_BYTES, TOO_MANY_BYTES, decode, opened
from openbench.errors import UsageError, abridged
from openbench.progress import track

JPEG_END = b"\xff\xd9"


def check_sizes(images: Sequence[ImageSource]) -> None:
    """Before the files are read whole for their digests."""
    if large := [i for i in images if isinstance(i, Path) and i.stat().st_size > MOST_BYTES]:
        raise unreadable([f"{image} ({TOO_MANY_BYTES})" for image in large])


def check_images(images: Sequence[ImageSource], threads: int | None = None) -> None:
    with ThreadPoolExecutor(threads) as pool:
        results = track(pool.map(_fault, images), "Checking images", len(images))
        if faults := list(filter(None, results)):
            raise unreadable(faults)


def unreadable(faults: Sequence[str]) -> UsageError:
    return UsageError(
        f"Cannot read {len(faults):,} of the images: {abridged(faults)}. Replace or remove them."
    )


def _fault(image: ImageSource) -> str | None:
    try:
        if not (isinstance(image, Path) and _whole_jpeg(image)):
            decode(image, resolution=1)
    except UsageError as error:
        return str(error)
    return None


def _whole_jpeg(path: Path) -> bool:
    """A header and an end spare decoding it twice. What lies between, the decoder forgives."""
    with opened(path) as file, path.open("rb") as raw:
        raw.seek(-len(JPEG_END), os.SEEK_END)
        return file.format in ("JPEG", "MPO") and raw.read() == JPEG_END
