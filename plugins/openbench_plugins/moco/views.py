"""An epoch's batches: two augmented views of each image."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from lightly.transforms import MoCoV2Transform
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from openbench.api import Unlabelled, digest


@dataclass
class Views(Dataset[list[Tensor]]):
    """Each step has its own seed. So a resumed training equals an unbroken one, and it does not
    matter which process makes a batch.
    """

    data: Unlabelled
    epoch: int
    batch_size: int
    side: int
    mean: Sequence[float]
    deviation: Sequence[float]

    def __post_init__(self) -> None:
        self.seed("order")
        size = min(self.batch_size, self.data.size)
        order = np.random.permutation(self.data.size)
        self._steps = order[: len(order) // size * size].reshape(-1, size)
        blur = (0.1 * self.side / 224, 2 * self.side / 224)
        normalise = {"mean": list(self.mean), "std": list(self.deviation)}
        self._augment = MoCoV2Transform(self.side, sigmas=blur, normalize=normalise)

    def __len__(self) -> int:
        return len(self._steps)

    def __getitem__(self, step: int) -> list[Tensor]:
        self.seed("views", step)
        pairs = (self._augment(self.data.image(i, self.side)) for i in self._steps[step].tolist())
        return [torch.stack(views) for views in zip(*pairs, strict=True)]

    def batches(self) -> Iterable[list[Tensor]]:
        return DataLoader(self, batch_size=None, num_workers=workers(self.data.device))

    def seed(self, *stage: object) -> None:
        for seed in (torch.manual_seed, random.seed, np.random.seed):
            seed(int(digest(self.data.seed, self.epoch, *stage)[:8], 16))


def workers(device: torch.device) -> int:
    """One process cannot augment as fast as a GPU trains. On a CPU the model needs the cores."""
    return 0 if device.type == "cpu" else min(torch.get_num_threads(), 16)
