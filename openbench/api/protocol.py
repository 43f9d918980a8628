"""A protocol owns the loop, the ground truth and the metrics."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from openbench.api.benchmark import Benchmark
from openbench.api.oracle import Oracle
from openbench.api.text import ClassText

View = tuple[int, int]  # a dataset row, and 0 for its plain view or the seed of an augmented one
Trace = Mapping[str, NDArray[Any]]


class Method:
    """What every track's methods share: the components that they run with by default."""

    default_protocol: ClassVar[str]
    default_oracle: ClassVar[str | None] = None


class Inputs(ABC):
    """A dataset as an encoder sees it: features, or what the encoder's tail reads."""

    digest: str  # names the encoder, its preprocessing and the layer
    augments: bool  # False for features computed elsewhere, which have one view
    tail: nn.Module | None = None

    @abstractmethod
    def prepare(self, reused: Sequence[View], once: Sequence[View]) -> None:
        """Cache views. Those read only once a run are left out if the disk is short."""

    @abstractmethod
    def read(self, views: Sequence[View]) -> Tensor:
        """A batch on the run's device. What is not cached is computed."""


@dataclass(frozen=True)
class Trial:
    """What the runner hands a protocol."""

    benchmark: Benchmark
    method: Method
    oracle: Oracle | None
    seed: int
    device: torch.device
    inputs: Callable[[bool], Inputs]  # True asks for the tail's inputs, if there is a tail
    text: Callable[[ClassText, Sequence[str]], tuple[Tensor, str]]  # vectors, and their digest
    stage: Callable[[str], AbstractContextManager[None]]  # times a part of the run


@dataclass(frozen=True)
class Outcome:
    """What a protocol hands back."""

    trace: Trace  # enough to score the run again
    training: str  # frozen, head only, last block or whole


class Protocol(ABC):
    """Subclass it as a dataclass whose fields are its options. Each run gets its own instance."""

    version: ClassVar[int]  # raised when scores stop being comparable with earlier ones

    @abstractmethod
    def plan(self, trial: Trial) -> tuple[dict[str, Any], dict[str, str]]:
        """Refuse what cannot work, before any long work.

        Returns the conditions that runs must share to be ranked together, and digests of anything
        else that the result depends on.
        """

    @abstractmethod
    def run(self, trial: Trial) -> Outcome:
        """Carry out a planned trial."""

    @staticmethod
    @abstractmethod
    def score(trace: Trace) -> dict[str, float | None]:
        """The metrics, from the trace alone."""
