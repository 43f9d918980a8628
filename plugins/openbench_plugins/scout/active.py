"""Scout on a stream, with an oracle."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from openbench.api import Item, option
from openbench_plugins.scout.merging import Groups
from openbench_plugins.scout.stream import ScoutStream

PATIENCE = 5  # images for each known class, before which no cluster is worth a question


@dataclass
class ScoutStreamAL(ScoutStream):
    """Scout that asks an oracle about the images which lie between clusters.

    Each cluster is shown by its most typical image, from the support set if its class is known.
    """

    default_oracle: ClassVar[str | None] = "same-class"

    top_k: int = option(3, "Clusters shown in one question.", at_least=1)
    doubt: float = option(
        0.95, "It asks if the second likeness is this share of the first.", at_least=0, at_most=1
    )

    def place(self, item: Item, likeness: np.ndarray) -> int:
        if self.oracle.remaining and self.seen >= PATIENCE * self.memory.known:
            order = np.argsort(-likeness, kind="stable").tolist()
            if len(order) > 1 and likeness[order[1]] >= self.doubt * likeness[order[0]]:
                shown = [cluster for cluster in order[: self.top_k] if self._faces[cluster] >= 0]
                match = self.oracle.match(item.id, [self._faces[cluster] for cluster in shown])
                if match is not None:
                    return shown[match]
                likeness[shown] = -np.inf
        if (cluster := super().place(item, likeness)) == len(likeness):
            self._faces.append(item.id)
        return cluster

    def regroup(self, clusters: Groups, owners: Tensor, ids: Tensor) -> None:
        memory, prototypes = self.memory, clusters.prototypes
        recent = _typical(memory.points, owners[len(memory.settled) :], prototypes)
        faces = torch.tensor([*memory.items, -1])[recent]
        if not memory.items:
            self._known_faces = _typical(memory.metric(memory.support), memory.labels, prototypes)
        faces[: memory.known] = self._known_faces
        self._faces: list[int] = faces.tolist()
        super().regroup(clusters, owners, ids)


def _typical(points: Tensor, owners: Tensor, prototypes: Tensor) -> Tensor:
    """For each cluster, the position of the member that is most like it, or −1."""
    order = (points * prototypes[owners]).sum(dim=1).argsort()
    ranks = torch.full([len(prototypes)], -1)
    ranks.scatter_reduce_(0, owners[order], torch.arange(len(order)), "amax")
    return torch.cat([order, order.new_full([1], -1)])[ranks]
