"""Downloading datasets. Nothing half done is ever taken for whole."""

import re
from itertools import chain
from pathlib import Path
from urllib.parse import urlsplit

import requests

from openbench.errors import UsageError
from openbench.progress import progress
from openbench.storage.digests import digest, file_digest
from openbench.storage.files import require_space
from openbench.storage.home import home
from openbench.storage.locks import exclusive

ATTEMPTS = 3
TIMEOUT_SECONDS = 30
CHUNK_BYTES = 1 << 16
PAGE = re.compile(rb"\s*<(!doctype html|html)", re.IGNORECASE)


def download_path(url: str, subfolder: str = "") -> Path:
    return home("data", subfolder, Path(urlsplit(url).path).name)


def download(url: str, sha256: str, size: int, subfolder: str = "") -> Path:
    """Fetch a file once, taking up where an earlier attempt stopped."""
    target = download_path(url, subfolder)
    partial = target.with_name(f"{target.name}.partial")
    remedy = f"Try again, or get {target.name} yourself and pass it with --data."
    with exclusive(digest(target), f"downloading {target.name}"):
        if target.exists():
            return target
        target.parent.mkdir(parents=True, exist_ok=True)
        partial.touch()
        unpacked = size
        require_space(target.parent, size - partial.stat().st_size + unpacked, target.name)
        for attempts_left in reversed(range(ATTEMPTS)):
            try:
                if partial.stat().st_size < size:
                    _fetch_rest(url, partial, size)
                break
            except requests.RequestException as error:
                if not attempts_left:
                    raise UsageError(f"Could not download {url}: {error}\n{remedy}") from error
        if file_digest(partial) != sha256:
            partial.unlink()
            raise UsageError(f"What {url} sent does not match its checksum. {remedy}")
        return partial.replace(target)


def _fetch_rest(url: str, partial: Path, size: int) -> None:
    headers = {"Range": f"bytes={partial.stat().st_size}-", "Accept-Encoding": "identity"}
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
        response.raise_for_status()
        chunks = response.iter_content(CHUNK_BYTES)
        first = next(chunks, b"")
        if "text/html" in response.headers.get("Content-Type", "") or PAGE.match(first):
            raise requests.RequestException("the server sent a web page in place of the archive")
        with (
            partial.open("ab" if response.status_code == 206 else "wb") as file,
            progress("Downloading", size - file.tell()) as advance,
        ):
            for chunk in chain([first], chunks):
                advance(file.write(chunk))
                if file.tell() > size:
                    break
            if file.tell() < size:  # a server that states no length just hangs up
                raise requests.RequestException(f"it ended after {file.tell():,} of {size:,} bytes")
