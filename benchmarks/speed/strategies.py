"""Picking one batch from a pool, against scikit-activeml."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from synthetic import features_of, power_law_labels
from timing import Job, Row, measure, row

from openbench.api import Items
from openbench.features.device import open_device
from openbench.protocols.pool.labelling import Labelling
from openbench.registry.lookup import lookup

SIZES = ((1_000, 100, 20), (100_000, 2_000, 200))  # the pool, the labelled, and the batch


def pool(items: int) -> tuple[Any, Any]:
    labels = np.random.default_rng(0).permutation(power_law_labels(items, 100))
    return features_of(labels, apart=0.8), labels


def core_set(items: int, labelled: int, batch: int) -> Job:
    from skactiveml.pool import CoreSet

    features, labels = pool(items)
    known = np.where(np.arange(items) < labelled, labels, np.nan)
    return lambda: CoreSet(random_state=0).query(features, known, batch_size=batch).tolist()


def ours(name: str, later: bool, device: str, items: int, labelled: int, batch: int) -> Job:
    """A new strategy each time, or if `later` one that keeps what its earlier rounds computed."""
    features, labels = pool(items)
    everything = Items.of(torch.from_numpy(features).to(open_device(device)))
    method, learner = lookup("method", name), lookup("learner", "acil").create({})
    used = method.create({})

    def job() -> list[int]:
        labelling = Labelling(used if later else method.create({}), learner, everything, seed=0)
        labelling.tell(range(labelled), labels[:labelled].tolist())
        return labelling.ask(batch)

    return job


def rows(nothing: None, device: str) -> Iterator[Row]:
    for size in SIZES:
        quick = size == SIZES[0]
        slow, theirs = measure(core_set, *size, repeats=3 if quick else 1, warm=quick)
        for name, later in (("k-center", False), ("scout", False), ("scout", True)):
            fast, picks = measure(ours, name, later, device, *size)
            shared = f"{len(set(theirs) & set(picks))} of {len(picks)} picks"
            stage, pool = f"`{name}`{', a later round' * later}", f"{size[2]} of {size[0]:,} items"
            yield row(stage, pool, "core-set", slow, fast, shared if name == "k-center" else "")
