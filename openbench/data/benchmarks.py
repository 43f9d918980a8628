"""From a benchmark's name or path to its data."""

from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name

from rich.filesize import decimal

from openbench.api.benchmark import Benchmark
from openbench.data.archives import download, download_path, unpack
from openbench.data.definitions import (
    DEFAULT_ENCODER,
    DEFAULT_PROMPTS,
    Definition,
    definition,
    definitions,
)
from openbench.data.descriptions import described_classes
from openbench.data.naming import UNOFFICIAL, path_name
from openbench.data.paths import read_path
from openbench.errors import UnknownNameError, UsageError
from openbench.progress import notify
from openbench.registry.plugins import registry
from openbench.storage.files import atomic
from openbench.storage.home import home
from openbench.storage.source import is_built_in
from openbench.storage.watching import depends_on, depends_on_unknown


def find_benchmark(name: str | Path) -> Definition | Path:
    """A registered name wins over a path; write `./cub` for the folder."""
    names = [component.name for component in registry().of_kind("benchmark")]
    if name in names:
        return definition(str(name))
    path = Path(name).expanduser()
    if path.exists():
        return path.absolute()
    if isinstance(name, Path) or path.suffix or path.name != name:
        raise UsageError(f"There is no file or folder at {path}.")
    raise UnknownNameError("benchmark", name, names)


def load_benchmark(found: Definition | Path, data: Path | None = None) -> Benchmark:
    """Read a benchmark that has classes. `data` says where a named one's files are."""
    benchmark = load_images(found, data)
    if len(benchmark.dataset.class_names) < 2:
        raise UsageError(
            f"{data or found} has fewer than two classes. A benchmark needs a folder for each "
            "class (CLASS/NAME.jpg), a CSV of paths and labels, or an .npz of features and labels."
        )
    return benchmark


def load_images(found: Definition | Path, data: Path | None = None) -> Benchmark:
    """As `load_benchmark`, but a flat folder without classes will do."""
    if data and (isinstance(found, Path) or found.bundled):
        raise UsageError(f"{found.name} needs no other files. Leave out --data.")
    if isinstance(found, Path):
        return Benchmark(
            path_name(found), read_path(found), DEFAULT_ENCODER, prompts=DEFAULT_PROMPTS
        )

    if not is_built_in(found.reader):
        depends_on_unknown()
    read = resolve_name(found.reader)
    dataset = read() if found.bundled else read(_folder(found, data))
    name = found.name
    if not found.matches(dataset):
        kin = (d for d in definitions() if d.reader == found.reader and d.content)
        name = next(
            (d.name for d in kin if d.matches(dataset)), (found.variant_of or name) + UNOFFICIAL
        )
        notify(f"This is not the data of {found.name}, so it goes by the name {name}.")
    return Benchmark(
        name, dataset, found.encoder, found.splits, found.options, found.descriptions, found.prompts
    )


def class_prompts(
    found: Definition | Path, data: Path | None = None
) -> tuple[Sequence[str], Sequence[str]]:
    """The class names to describe, and the prompts. Known classes need no download."""
    if isinstance(found, Definition) and found.descriptions and not data:
        return described_classes(found.descriptions), found.prompts
    benchmark = load_benchmark(found, data)
    return benchmark.dataset.class_names, benchmark.prompts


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


def get_data(found: Definition, data: Path | None) -> Benchmark:
    """Check the copy at `data` and remember its place, or else go back to the download."""
    if found.download and not data:
        _note(found.name).unlink(missing_ok=True)
    benchmark = load_benchmark(found, data)
    if data:
        name = found.name if benchmark.name.endswith(UNOFFICIAL) else benchmark.name
        with atomic(_note(name)) as scratch:
            scratch.write_text(str(data.absolute()), "utf-8")
    return benchmark


def _note(name: str) -> Path:
    return home("data", f"{name}.location")


def _folder(found: Definition, data: Path | None) -> Path:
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
