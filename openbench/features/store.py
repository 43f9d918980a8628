"""Tensors by key, in shards that are written once and mapped from disk."""

import time
from collections.abc import Iterable, Sequence
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from openbench.storage.digests import digest
from openbench.storage.files import atomic

SHARD_BYTES = 128_000_000
SHARD_SECONDS = 30  # the most work that a kill can cost
GPU_RESERVE = 0.4  # the share of a GPU's memory that shards leave free


class Store:
    """A shard appears whole or not at all and never changes, so writers need no lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._shards: set[Path] = set()
        self._rows: dict[str, tuple[Tensor, int]] = {}
        self._resident: dict[Tensor, Tensor] = {}

    def __contains__(self, key: str) -> bool:
        return key in self._rows

    def row(self, key: str, device: torch.device) -> Tensor:
        """Shards stay on a GPU that has room: a batch takes longer to copy than to train on."""
        shard, row = self._rows[key]
        if device.type == "cuda":
            if shard not in self._resident:
                free, total = torch.cuda.mem_get_info(device)
                # What an earlier run has freed stays with torch's allocator.
                free += torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
                self._resident[shard] = shard.to(device) if free > GPU_RESERVE * total else shard
            shard = self._resident[shard]
        return shard[row].to(device, non_blocking=device.type == "cuda")

    def refresh(self) -> None:
        """Map the shards that have appeared. A damaged one is deleted, to be computed again."""
        for path in sorted(set(self.folder.glob("*.safetensors")) - self._shards):
            try:
                with safe_open(path, framework="pt") as file:
                    keys, shard = file.metadata()["keys"].split(), file.get_tensor("rows")
            except (FileNotFoundError, SafetensorError):  # another process may delete it first
                path.unlink(missing_ok=True)
                continue
            self._shards.add(path)
            self._rows.update({key: (shard, row) for row, key in enumerate(keys)})

    def extend(self, batches: Iterable[tuple[Sequence[str], Tensor]]) -> None:
        """Save batches as they come, and what has come if they are interrupted."""
        pending: list[tuple[Sequence[str], Tensor]] = []
        size, since = 0, time.monotonic()
        try:
            for keys, rows in batches:
                pending.append((keys, rows.cpu()))
                size += rows.nbytes
                if size > SHARD_BYTES or time.monotonic() - since > SHARD_SECONDS:
                    self._write(pending)
                    pending, size, since = [], 0, time.monotonic()
        finally:
            if pending:
                self._write(pending)
            self.refresh()

    def _write(self, batches: Sequence[tuple[Sequence[str], Tensor]]) -> None:
        keys = " ".join(key for batch, _ in batches for key in batch)
        rows = torch.cat([rows for _, rows in batches])
        with atomic(self.folder / f"{digest(keys)[:32]}.safetensors") as scratch:
            scratch.write_bytes(save({"rows": rows}, metadata={"keys": keys}))
