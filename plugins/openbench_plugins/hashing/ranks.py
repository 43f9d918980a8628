"""Codes from the order of an embedding's coordinates, sized as in PHE's appendix."""

from collections.abc import Hashable
from dataclasses import dataclass

from torch import Tensor

from openbench.api import UsageError, option
from openbench_plugins.hashing.codes import ExactCodes


@dataclass
class RankStat(ExactCodes):
    """Ranking statistics (Han et al., 2021): images share a cluster if the same few coordinates of
    their embeddings are the largest, in any order.

    Its training for this task is unpublished. We chose the head and the loss of `hash`.
    """

    dimensions: int = option(32, "The embedding's width.", at_least=2, at_most=4096)
    largest: int = option(3, "Coordinates in a code.", at_least=1, tries=(1, 2, 3, 4))

    def __post_init__(self) -> None:
        if self.largest >= self.dimensions:
            raise UsageError(f"Keep largest below the embedding's {self.dimensions} dimensions.")

    @property
    def width(self) -> int:
        return self.dimensions

    def code(self, output: Tensor) -> Hashable:
        return frozenset(output.topk(self.largest).indices.tolist())


@dataclass
class WTA(ExactCodes):
    """Winner-take-all (Jia et al., 2021): images share a cluster if the same coordinate is the
    largest in each group of their embeddings.

    Its training for this task is unpublished. We chose the head and the loss of `hash`.
    """

    groups: int = option(3, "Groups of coordinates.", at_least=1, at_most=64)
    group_size: int = option(16, "Coordinates in a group.", at_least=2, at_most=1024)

    @property
    def width(self) -> int:
        return self.groups * self.group_size

    def code(self, output: Tensor) -> Hashable:
        return tuple(output.view(self.groups, -1).argmax(dim=1).tolist())
