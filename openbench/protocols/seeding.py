"""Seeding the global random generators."""

import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch


def seed_everything(seed: int) -> None:
    for seed_with in (torch.manual_seed, random.seed, np.random.seed):
        seed_with(seed)


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """For a stretch of code, without disturbing the code around it."""
    before = random.getstate(), np.random.get_state()
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        seed_everything(seed)
        try:
            yield
        finally:
            random.setstate(before[0])
            np.random.set_state(before[1])
