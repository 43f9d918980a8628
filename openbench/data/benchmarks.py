"""From a benchmark's name or path to its data."""

from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name

from openbench.api.benchmark import Benchmark
from openbench.data.definitions import (
    DEFAULT_ENCODER,
    DEFAULT_PROMPTS,
    Definition,
    definition,
    definitions,
)
from openbench.data.descriptions import described_classes
from openbench.data.locations import data_folder, forget_location, remember_location
from openbench.data.path_names import UNOFFICIAL, path_name
from openbench.data.paths import read_path
from openbench.errors import UnknownNameError, UsageError
from openbench.progress import notify
from openbench.registry.plugins import registry
from openbench.storage.source import is_built_in
from openbench.storage.watching import depends_on_unknown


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
    dataset = read() if found.bundled else read(data_folder(found, data))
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


def get_data(found: Definition, data: Path | None) -> Benchmark:
    """Check the copy at `data` and remember its place, or else go back to the download."""
    if found.download and not data:
        forget_location(found.name)
    benchmark = load_benchmark(found, data)
    if data:
        name = found.name if benchmark.name.endswith(UNOFFICIAL) else benchmark.name
        remember_location(name, data)
    return benchmark
