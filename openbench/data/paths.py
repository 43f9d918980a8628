"""A user's own data, whatever its form."""

from pathlib import Path

from openbench.api.benchmark import Dataset
from openbench.data.archives import unpack
from openbench.data.checking import check_sizes
from openbench.data.folders import read_folder
from openbench.data.manifests import read_manifest
from openbench.data.npz import read_npz
from openbench.errors import UsageError

ARCHIVES = {".zip", ".tar", ".tgz", ".gz", ".xz", ".bz2"}


def read_path(path: Path, labelled: bool = True) -> Dataset:
    """Unless `labelled`, an .npz may lack labels, as a folder always may."""
    dataset = _read(path, labelled)
    check_sizes(dataset.images)
    return dataset


def _read(path: Path, labelled: bool) -> Dataset:
    suffix = path.suffix.lower()
    if path.is_dir():
        return read_folder(path)
    if suffix in ARCHIVES:
        return read_folder(unpack(path))
    if suffix == ".npz":
        return read_npz(path, labelled)
    if suffix in (".csv", ".tsv", ".txt"):
        return read_manifest(path)
    raise UsageError(f"{path} is not a folder, a tar or zip archive, a CSV manifest or an .npz.")
