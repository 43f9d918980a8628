"""A dataset's features, cached by image content, view and encoder."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

import torch
from PIL.Image import Image
from rich.filesize import decimal
from torch import Tensor

from openbench.api.benchmark import Dataset, ImageSource
from openbench.api.encoder import Backbone, Encoder
from openbench.api.protocol import Inputs, View
from openbench.errors import UsageError
from openbench.features.embedder import Embedder
from openbench.features.store import Store
from openbench.progress import notify, progress
from openbench.storage.digests import digest
from openbench.storage.files import free_bytes, require_space
from openbench.storage.home import cache
from openbench.storage.locks import in_turn

T = TypeVar("T")


class Precomputed(Inputs):
    """Features that the user brought."""

    digest = "precomputed"
    augments = False

    def __init__(self, dataset: Dataset, device: torch.device) -> None:
        self.features, self.device = torch.as_tensor(dataset.features), device

    def prepare(self, reused: Sequence[View], once: Sequence[View]) -> None:
        """They are in memory already."""

    def read(self, views: Sequence[View]) -> Tensor:
        return self.features[[row for row, _ in views]].to(self.device)


class Embedded(Inputs):
    """Images through an encoder: its features, or with `trunk` the inputs of its tail."""

    augments = True

    def __init__(self, dataset: Dataset, embedder: Embedder, trunk: bool) -> None:
        self.dataset, self.embedder = dataset, embedder
        self._frozen_tail = embedder.encoder.tail()
        self.tail = self._frozen_tail if trunk else None
        self.digest = digest(embedder.digest, self.tail is not None)
        self.bfloat16 = embedder.facts.get("precision") == "bfloat16"
        self.has_backbone = type(embedder.encoder).backbone is not Encoder.backbone
        self.pretraining = embedder.facts.get("pretraining")
        self._tokens = Store(cache("tokens", embedder.digest[:32]))
        self._store = self._tokens if self.tail else Store(cache("features", embedder.digest[:32]))

    def prepare(self, reused: Sequence[View], once: Sequence[View]) -> None:
        self._tokens.refresh()
        self._store.refresh()
        needed, missing = self._missing(reused), self._missing([*reused, *once])
        if not missing:
            return
        self.embedder.check([self.dataset.images[row] for row in sorted(dict(missing))])
        each = next(self._compute(missing[:1]))[1].nbytes
        require_space(self._store.folder, each * len(needed), "caching the images to train on")
        if each * len(missing) > free_bytes(self._store.folder):
            notify(
                f"The disk has no room for {decimal(each * len(missing))} of embeddings, so "
                f"{len(missing) - len(needed):,} images will be embedded again in every run."
            )
            missing = needed
        notify(f"Embedding {len(missing):,} image views into {decimal(each * len(missing))}.")
        # In parts, so that processes which need the same views divide them among themselves.
        parts = defaultdict(list)
        for view in sorted(missing, key=self._key):
            parts[self._key(view)[0]].append(view)
        with progress("Embedding", len(missing)) as advance:
            for part in in_turn(self.digest, parts):
                self._store.refresh()
                left = self._missing(parts[part])
                advance(len(parts[part]) - len(left))
                self._store.extend(self._compute(left, advance))

    def uncached(self, views: Sequence[View]) -> int:
        self._tokens.refresh()
        self._store.refresh()
        return sum(self._key(view) not in self._tokens for view in self._missing(views))

    def read(self, views: Sequence[View]) -> Tensor:
        computed = {
            key: row
            for keys, rows in self._compute(self._missing(views))
            for key, row in zip(keys, rows, strict=True)
        }
        keys, device = map(self._key, views), self.embedder.device
        return torch.stack(
            [computed[k] if k in computed else self._store.row(k, device) for k in keys]
        )

    def images(self, rows: Sequence[int]) -> list[Image]:
        return self._unedited(rows, self.embedder.images([self._readable[row] for row in rows]))

    def pixels(self, rows: Sequence[int]) -> Tensor:
        return self._unedited(rows, self.embedder.pixels([self._readable[row] for row in rows]))

    def backbone(self) -> Backbone:
        return self.embedder.encoder.backbone()

    @cached_property
    def _readable(self) -> Sequence[ImageSource]:
        self.embedder.check(self.dataset.images)
        return self.dataset.images

    def _unedited(self, rows: Sequence[int], read: T) -> T:
        """What was just read of some images. Of an edited one it would go by the old digest."""
        if edited := self.dataset.edited(rows):
            raise UsageError(f"{edited[0]} was edited during the run. Run the command again.")
        return read

    def _key(self, view: View) -> str:
        return f"{self.dataset.keys[view[0]][:32]}-{view[1]}"

    def _missing(self, views: Sequence[View]) -> list[View]:
        distinct = {self._key(view): view for view in views}
        return [view for key, view in distinct.items() if key not in self._store]

    def _compute(
        self, views: Sequence[View], advance: Callable[[int], None] = lambda _: None
    ) -> Iterator[tuple[list[str], Tensor]]:
        """Batches of keys and values. Cached tokens need only the tail to become features."""
        size, device = self.embedder.batch_size, self.embedder.device
        halfway = [key for key in map(self._key, views) if key in self._tokens]
        for start in range(0, len(halfway), size):
            assert self._frozen_tail is not None
            keys = halfway[start : start + size]
            with torch.no_grad():
                rows = self._frozen_tail(torch.stack([self._tokens.row(k, device) for k in keys]))
            yield keys, rows
            advance(len(keys))

        new = [view for view in views if self._key(view) not in self._tokens]
        jobs = [(self.dataset.images[v[0]], self._key(v) if v[1] else None) for v in new]
        for number, rows in enumerate(self.embedder.batches(jobs, trunk=self.tail is not None)):
            batch = new[number * size : (number + 1) * size]
            yield list(map(self._key, batch)), self._unedited([row for row, _ in batch], rows)
            advance(len(rows))
