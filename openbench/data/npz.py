"""Features and labels in a NumPy archive."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from openbench.api.benchmark import Dataset
from openbench.data.names import number_classes, readable
from openbench.data.tables import tidied
from openbench.errors import UsageError
from openbench.storage.files import atomic

LARGEST = 1e12  # sums of squares then stay within float32


def write_npz(path: Path, dataset: Dataset, features: NDArray[np.float32]) -> None:
    arrays: dict[str, Any] = {"features": features}
    if dataset.class_names:
        arrays |= {"labels": dataset.labels, "class_names": np.array(dataset.class_names)}
    if isinstance(dataset.images[0], Path):
        arrays["paths"] = np.array([str(image) for image in dataset.images])
    with atomic(path) as scratch, scratch.open("wb") as file:
        np.savez(file, **arrays)


def read_npz(path: Path, labelled: bool = True) -> Dataset:
    """`features` (items, width), `labels` (numbers or text), and perhaps `class_names`."""
    arrays = _arrays(path, ("features", "labels") if labelled else ("features",))
    features = arrays["features"]
    labels = arrays["labels"].squeeze() if labelled else np.zeros(features.shape[:1], dtype=int)
    if features.ndim != 2 or not features.size or features.dtype.kind not in "fiub":
        raise UsageError(
            f"{path}: features must be a matrix of numbers with a row for each item, "
            f"not {features.dtype} of shape {features.shape}."
        )
    if labels.shape != features.shape[:1]:
        raise UsageError(
            f"{path}: {len(features):,} rows of features need as many labels, "
            f"but labels has the shape {labels.shape}."
        )
    with np.errstate(over="ignore"):
        features = features.astype(np.float32, copy=False)
    if len(bad := np.flatnonzero(~np.isfinite(features).all(axis=1))):
        raise UsageError(
            f"{path}: features are NaN or infinite in {len(bad):,} rows, first in row {bad[0]}. "
            "Remove those rows or compute them again."
        )
    if (largest := max(features.max(), -features.min())) > LARGEST:
        raise UsageError(
            f"{path}: a feature has the magnitude {largest:.0e}, over the limit of {LARGEST:.0e}. "
            "Scale the features down."
        )
    if labels.dtype.kind in "fi" and len(bad := np.flatnonzero(~(labels >= 0))):
        raise UsageError(
            f"{path}: row {bad[0]} has the label {labels[bad[0]]}, which names no class. "
            "Remove unlabelled rows."
        )
    ids, names = number_classes([tidied(label) for label in labels.astype(str).tolist()])
    if "class_names" in arrays and all(name.isdecimal() for name in names):
        given = arrays["class_names"].astype(str).ravel().tolist()
        if int(names[-1]) >= len(given):
            raise UsageError(f"{path}: class_names has no entry for the label {names[-1]}.")
        names = [readable(given[int(name)]) for name in names]
    return Dataset(ids, names, features=features)


def _arrays(path: Path, needed: tuple[str, ...]) -> dict[str, NDArray[Any]]:
    if not zipfile.is_zipfile(path):
        raise UsageError(f"{path} is not a whole .npz file. Write one with numpy.savez.")
    try:
        with np.load(path, allow_pickle=False) as file:
            if missing := [name for name in needed if name not in file]:
                raise UsageError(
                    f"{path} has no array named {missing[0]}, only {', '.join(file) or 'none'}. "
                    f"It needs {' and '.join(needed)}."
                )
            return {n: file[n] for n in ("features", "labels", "class_names") if n in file}
    except (ValueError, zipfile.BadZipFile) as error:
        raise UsageError(
            f"Cannot read {path} ({error}). Save plain arrays of numbers or strings, not objects."
        ) from error
