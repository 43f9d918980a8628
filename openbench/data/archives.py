"""Unpacking archives. Nothing half done is ever taken for whole."""

import lzma
import shutil
import tarfile
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from openbench.errors import UsageError
from openbench.progress import track
from openbench.storage.digests import digest, file_digests
from openbench.storage.files import is_full_disk, require_space
from openbench.storage.home import cache
from openbench.storage.locks import exclusive

# zipfile raises RuntimeError for a password or a compression that it lacks; gzip and bz2, OSError.
DAMAGE = (
    *(EOFError, OSError, RuntimeError),
    *(tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError),
)
ZIP_UTF8_FLAG = 0x800


def unpack(*archives: Path) -> Path:
    """The one folder that holds the content of some tar or zip archives."""
    folder = cache("unpacked", "-".join(name[:32] for name in file_digests(archives)))
    scratch = folder.with_suffix(".partial")
    with exclusive(digest(folder.name), f"unpacking {archives[0].name}"):
        if not folder.exists():
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir(parents=True)
            try:
                for archive in archives:
                    (_unzip if zipfile.is_zipfile(archive) else _untar)(archive, scratch)
                scratch.rename(folder)
            except DAMAGE as error:
                if is_full_disk(error):
                    raise
                reason = str(error).partition("\n")[0].rstrip(":")
                raise UsageError(
                    f"Cannot unpack {archive} ({reason}). Give a whole tar or zip archive, "
                    "or unpack it yourself and give the folder."
                ) from error
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    return folder


def _unzip(archive: Path, folder: Path) -> None:
    with zipfile.ZipFile(archive) as zipped:
        members = zipped.infolist()
        for member in members:
            if ".." in PureWindowsPath(member.filename).parts:
                raise zipfile.BadZipFile(f"{member.filename!r} points outside the archive")
            if not member.flag_bits & ZIP_UTF8_FLAG:  # macOS writes UTF-8 and does not say so
                with suppress(UnicodeError):
                    member.filename = member.filename.encode("cp437").decode()
        require_space(folder, sum(member.file_size for member in members), "unpacking")
        zipped.extractall(folder, track(members, "Unpacking"))


def _untar(archive: Path, folder: Path) -> None:
    with tarfile.open(archive) as tar:
        members, stream = tar.getmembers(), tar.fileobj
        # tarfile takes a cut or damaged header for the end. A whole archive ends in empty blocks.
        marked = stream.tell() == tar.offset + tarfile.BLOCKSIZE
        if not marked or any(stream.read(2**20)[: tarfile.BLOCKSIZE]):
            raise tarfile.ReadError("it is cut short")
        require_space(folder, sum(member.size for member in members), "unpacking")
        tar.extractall(folder, track(members, "Unpacking"), filter="data")
