"""A protocol owns the loop, the ground truth and the metrics."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import torch
from numpy.typing import NDArray
from PIL.Image import Image
from torch import Tensor, nn

from openbench.api.benchmark import Benchmark, Dataset
from openbench.api.encoder import Backbone
from openbench.api.oracle import Oracle
from openbench.api.text import ClassText

if TYPE_CHECKING:
    from openbench.api.learner import Learner

View = tuple[int, int]  # a dataset row, and 0 for its plain view or the seed of an augmented one
Trace = Mapping[str, NDArray[Any]]
Curves = dict[str, list[float | None]]


class Method:
    """What every track's methods share: how they are run by default."""

    default_protocol: ClassVar[str]
    default_oracle: ClassVar[str | None] = None
    default_learner: ClassVar[str | None] = None
    picks_first_batch: ClassVar[bool] = False  # of a pool, with nothing labelled; else it is random


class Inputs(ABC):
    """A dataset as an encoder sees it: features, or what the encoder's tail reads."""

    digest: str  # names the encoder, its preprocessing and the layer
    augments: bool  # False for features computed elsewhere, which have one view
    tail: nn.Module | None = None
    bfloat16: bool = False  # whether the encoder runs in it, and so training may
    has_backbone: bool = False  # whether the last three methods work
    pretraining: str | None = None  # as the encoder's weights name it

    @abstractmethod
    def prepare(self, reused: Sequence[View], once: Sequence[View]) -> None:
        """Cache views. Those read only once a run are left out if the disk is short."""

    def uncached(self, views: Sequence[View]) -> int:
        """How many of these views `prepare` would compute."""
        return 0

    @abstractmethod
    def read(self, views: Sequence[View]) -> Tensor:
        """A batch on the run's device. What is not cached is computed."""

    def images(self, rows: Sequence[int]) -> list[Image]:
        raise NotImplementedError

    def pixels(self, rows: Sequence[int]) -> Tensor:
        """The plain views as the encoder prepares them, on the run's device."""
        raise NotImplementedError

    def backbone(self) -> Backbone:
        raise NotImplementedError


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
    embed: Callable[[Dataset], Inputs]  # any dataset's features, by the run's encoder
    learner: "Learner | None"


@dataclass(frozen=True)
class Outcome:
    """What a protocol hands back."""

    trace: Trace  # enough to score the run again
    training: str  # frozen, head only, last block or whole
    reused: float = 0  # seconds of training that came from the cache


class Protocol(ABC):
    """Subclass it as a dataclass whose fields are its options. Each run gets its own instance."""

    version: ClassVar[int]  # raised when scores stop being comparable with earlier ones
    default_encoder: ClassVar[str | None] = None  # for a benchmark that is a path
    learner_defaults: ClassVar[Mapping[str, Any]] = {}  # for those options that the learner has

    @abstractmethod
    def plan(self, trial: Trial) -> tuple[dict[str, Any], dict[str, str]]:
        """Refuse what cannot work, before any long work.

        Returns the conditions that runs must share to be ranked together, and digests of anything
        else that the result depends on.
        """

    def uncached(self, trial: Trial) -> int | None:
        """How many image views a planned trial has yet to embed, if that is known."""
        return None

    @abstractmethod
    def run(self, trial: Trial) -> Outcome:
        """Carry out a planned trial."""

    @staticmethod
    @abstractmethod
    def score(trace: Trace) -> dict[str, float | None]:
        """The metrics, from the trace alone."""

    @staticmethod
    def curves(trace: Trace) -> Curves:
        """Series of equal length for the record to keep, from the trace alone."""
        return {}
