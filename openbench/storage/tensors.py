"""Named tensors on disk, in a format that runs no code when read."""

from collections.abc import Callable, Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from openbench.storage.digests import array_digest, digest
from openbench.storage.files import atomic
from openbench.storage.home import cache


def save_tensors(
    path: Path, tensors: Mapping[str, Tensor], notes: dict[str, str] | None = None
) -> None:
    plain = {k: v.detach().cpu().contiguous() for k, v in tensors.items()}
    with atomic(path) as scratch:
        scratch.write_bytes(save(plain, notes))


def load_tensors(path: Path) -> dict[str, Tensor]:
    """What was saved, or nothing if the file is absent or damaged."""
    try:
        return load(path.read_bytes())
    except (FileNotFoundError, SafetensorError):
        return {}


def tensors_digest(tensors: Mapping[str, Tensor]) -> str:
    """Name a state dict by its values."""
    raw = {k: v.detach().cpu().flatten().view(torch.uint8).numpy() for k, v in tensors.items()}
    return digest({name: array_digest(values) for name, values in raw.items()})


def remembered(area: str, key: object, compute: Callable[[], Tensor]) -> Tensor:
    """Compute a tensor once for a JSON-like key, and keep it in one area of the cache."""
    path = cache(area, f"{digest(key)}.safetensors")
    if not (saved := load_tensors(path)):
        saved = {"value": compute().cpu()}
        save_tensors(path, saved)
    return saved["value"]
