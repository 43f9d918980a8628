"""Where a named benchmark's files are: the user's own copy, or a download."""

from pathlib import Path

from rich.filesize import decimal

from openbench.data.archives import unpack
from openbench.data.definitions import Definition
from openbench.data.downloads import download, download_path
from openbench.errors import UsageError
from openbench.storage.files import atomic
from openbench.storage.home import home
from openbench.storage.watching import depends_on


def data_folder(found: Definition, data: Path | None) -> Path:
    """The folder for its reader, downloaded and unpacked if need be."""
    path = data or _location(found)
    if path is None and found.download:
        path, *_ = [download(**part, subfolder=_subfolder(found)) for part in found.download]
    if path is None or not path.exists():
        problem = f"There is nothing at {path}" if path else f"{found.name} has no download"
        raise UsageError(
            f"{problem}. Give the archive or folder with --data PATH, or once and for all with "
            f"`openbench data get {found.name} --data PATH`. {found.source}".strip()
        )
    # A dataset in several archives is given as any one of them, or as their folder.
    parts = [(path if path.is_dir() else path.parent) / part.name for part in _downloads(found)]
    depends_on([path, *parts])
    if len(parts) > 1 and (path.is_dir() or path in parts) and all(map(Path.is_file, parts)):
        return unpack(*parts)
    return path.absolute() if path.is_dir() else unpack(path)


def is_here(found: Definition) -> bool:
    return found.bundled or bool((path := _location(found)) and path.exists())


def whereabouts(found: Definition) -> str:
    """In words, for a listing."""
    if found.bundled:
        return "comes with the installation"
    if path := _location(found):
        return str(path) if path.exists() else f"{path} (gone)"
    if found.download:
        size = sum(archive["size"] for archive in found.download)
        return f"{decimal(size)}, downloaded on first use"
    return f"not here: openbench data get {found.name} --data PATH"


def remember_location(name: str, path: Path) -> None:
    with atomic(_note(name)) as scratch:
        scratch.write_text(str(path.absolute()), "utf-8")


def forget_location(name: str) -> None:
    _note(name).unlink(missing_ok=True)


def _location(found: Definition) -> Path | None:
    """Where a benchmark's data was last said to be, or was downloaded to."""
    if (note := _note(found.name)).exists():
        return Path(note.read_text("utf-8"))
    archives = _downloads(found)
    return archives[0] if archives and all(archive.exists() for archive in archives) else None


def _downloads(found: Definition) -> list[Path]:
    return [download_path(archive["url"], _subfolder(found)) for archive in found.download]


def _subfolder(found: Definition) -> str:
    """The parts of a dataset have names like images.tar.gz, which another's may share."""
    return found.name if len(found.download) > 1 else ""


def _note(name: str) -> Path:
    return home("data", f"{name}.location")
