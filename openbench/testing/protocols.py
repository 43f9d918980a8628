"""Checks of a protocol. A docstring says what was being tried when an exception came."""

import io
import math
from contextlib import suppress

import numpy as np
import torch
from torch import Tensor

from openbench.api.benchmark import Dataset
from openbench.api.detector import Batch, Detector
from openbench.api.protocol import Trace
from openbench.api.stream import Item, StreamMethod, Support
from openbench.errors import UsageError
from openbench.testing.expectations import USE_SEEDS, Skipped, Subject, expect, watching
from openbench.testing.trials import dataset, same, trace_of


class Guess(StreamMethod):
    def fit(self, support: Support) -> None:
        """It learns nothing."""

    def assign(self, item: Item) -> int:
        return int(torch.randint(8, ()))


class Toss(Detector):
    def score(self, batch: Batch) -> Tensor:
        return torch.rand(len(batch))


def shape(subject: Subject) -> None:
    """Its trace was saved, read back and scored. It must be plain arrays that score can read."""
    protocol, file = subject.new(), io.BytesIO()
    expect(type(getattr(protocol, "version", None)) is int, "Declare `version: ClassVar[int] = 1`.")
    np.savez(file, allow_pickle=False, **_trace(subject))
    file.seek(0)
    saved = dict(np.load(file))
    metrics, curves = type(protocol).score(saved), type(protocol).curves(saved)
    values = [*metrics.values(), *(point for curve in curves.values() for point in curve)]
    expect(
        metrics and all(isinstance(value, int | float | None) for value in values),
        "Metrics and curves must be Python numbers or None. Convert them with float() or tolist().",
    )
    expect(len(set(map(len, curves.values()))) < 2, "Give all curves the same length.")


def finiteness(subject: Subject) -> None:
    """It ran a method that answers at random."""
    metrics = subject.new().score(_trace(subject))
    wrong = [name for name, value in metrics.items() if value and not math.isfinite(value)]
    expect(not wrong, f"NaN or infinite: {', '.join(wrong)}. Give None where there is no value.")


def seeding(subject: Subject) -> None:
    """It ran twice with one seed."""
    expect(same(_trace(subject), _trace(subject)), f"{USE_SEEDS} Or seed one with trial.seed.")


def unchanged_inputs(subject: Subject) -> None:
    """It ran a method that answers at random."""
    data = dataset()
    arrays = {"dataset.labels": data.labels, "dataset.features": data.features}
    expect_unchanged = watching({name: torch.as_tensor(array) for name, array in arrays.items()})
    _trace(subject, data)
    expect_unchanged()


CHECKS = (shape, finiteness, seeding, unchanged_inputs)


def _trace(subject: Subject, data: Dataset | None = None) -> Trace:
    for method in (Guess(), Toss()):
        with suppress(UsageError):
            return trace_of(method, subject.new(), data or dataset())
    raise Skipped("It refuses both a stream method and a detector on plain features.")
