"""SMILE's plain baseline (Du et al., 2023)."""

from collections.abc import Hashable
from dataclasses import dataclass

from torch import Tensor

from openbench.api import option
from openbench_plugins.hashing.codes import ExactCodes


def length_option() -> int:
    return option(12, "Bits in a code.", at_least=1, at_most=256, tries=(8, 12, 16, 32))


@dataclass
class Hash(ExactCodes):
    """Trains a short embedding by supervised contrast. Images with equal signs share a cluster."""

    code_length: int = length_option()

    @property
    def width(self) -> int:
        return self.code_length

    def code(self, output: Tensor) -> Hashable:
        return tuple(value > 0 for value in output.tolist()[: self.code_length])
