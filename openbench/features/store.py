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


class Store:
    """A shard appears whole or not at all and never changes, so writers need no lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._shards: set[Path] = set()
        self._rows: dict[str, tuple[Tensor, int]] = {}

    def __contains__(self, key: str) -> bool:
        return key in self._rows

    def __getitem__(self, key: str) -> Tensor:
        shard, row = self._rows[key]
        return shard[row]

    def refresh(self) -> None:
        """Map the shards that have appeared. A damaged one is deleted, to be computed again."""
        for path in sorted(set(self.folder.glob("*.safetensors")) - self._shards):
            try:
                with safe_open(path, framework="pt") as file:
                    keys, shard = file.metadata()["keys"].split(), file.get_tensor("rows")
            except SafetensorError:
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
