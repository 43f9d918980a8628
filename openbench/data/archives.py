"""Downloading and unpacking datasets. Nothing half done is ever taken for whole."""

import lzma
import shutil
import tarfile
import zipfile
import zlib
from pathlib import Path
from urllib.parse import urlsplit

import requests
from filelock import FileLock

from openbench.errors import UsageError
from openbench.progress import progress, track
from openbench.storage.digests import file_digest, file_digests
from openbench.storage.files import require_space
from openbench.storage.home import cache, home

ATTEMPTS = 3
TIMEOUT_SECONDS = 30
CHUNK_BYTES = 1 << 16
# zipfile raises RuntimeError for a password, and for a compression that it lacks.
DAMAGE = (RuntimeError, tarfile.TarError, zipfile.BadZipFile, EOFError, zlib.error, lzma.LZMAError)


def download_path(url: str, subfolder: str = "") -> Path:
    return home("data", subfolder, Path(urlsplit(url).path).name)


def download(url: str, sha256: str, size: int, subfolder: str = "") -> Path:
    """Fetch a file once, taking up where an earlier attempt stopped."""
    target = download_path(url, subfolder)
    partial = target.with_name(f"{target.name}.partial")
    remedy = f"Try again, or get {target.name} yourself and pass it with --data."
    with FileLock(f"{target}.lock"):
        if target.exists():
            return target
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
        if "text/html" in response.headers.get("Content-Type", ""):
            raise requests.RequestException("the server sent a web page in place of the archive")
        with (
            partial.open("ab" if response.status_code == 206 else "wb") as file,
            progress("Downloading", size - file.tell()) as advance,
        ):
            for chunk in response.iter_content(CHUNK_BYTES):
                advance(file.write(chunk))
                if file.tell() > size:
                    break


def unpack(*archives: Path) -> Path:
    """The one folder that holds the content of some tar or zip archives."""
    folder = cache("unpacked", "-".join(name[:32] for name in file_digests(archives)))
    scratch = folder.with_suffix(".partial")
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            try:
                for archive in archives:
                    _extract(archive, scratch)
                scratch.rename(folder)
            except DAMAGE as error:
                reason = str(error).partition("\n")[0].rstrip(":")
                raise UsageError(
                    f"Cannot unpack {archive} ({reason}). Give a whole tar or zip archive, "
                    "or unpack it yourself and give the folder."
                ) from error
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    return folder


def _extract(archive: Path, folder: Path) -> None:
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as zipped:
            require_space(folder, sum(m.file_size for m in zipped.infolist()), "unpacking")
            zipped.extractall(folder, track(zipped.infolist(), "Unpacking"))
    else:
        with tarfile.open(archive) as tar:
            require_space(folder, sum(member.size for member in tar.getmembers()), "unpacking")
            tar.extractall(folder, track(tar.getmembers(), "Unpacking"), filter="data")
