"""A whole run on the made-up data, which leaves no record and meets no cache."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from openbench.api.benchmark import Benchmark, Dataset
from openbench.api.protocol import Method, Protocol, Trace, Trial
from openbench.api.text import ClassText
from openbench.features.inputs import Precomputed
from openbench.protocols.seeding import seed_everything
from openbench.registry.lookup import lookup
from openbench.testing import samples

CPU = torch.device("cpu")


def dataset(sizes: Sequence[int] = (samples.EACH,) * samples.CLASSES) -> Dataset:
    rows = samples.examples(sizes).ids
    names = [f"class {label}" for label in range(len(sizes))]
    return Dataset(samples.LABELS[rows].numpy(), names, features=samples.features()[rows].numpy())


def trace_of(method: Method, protocol: Protocol, data: Dataset) -> Trace:
    oracle, learner = method.default_oracle, method.default_learner
    trial = Trial(
        benchmark=Benchmark("sample", data, "precomputed"),
        method=method,
        oracle=lookup("oracle", oracle).create({}) if oracle else None,
        seed=0,
        device=CPU,
        inputs=lambda _: Precomputed(data, CPU),
        text=_text,
        stage=lambda _: nullcontext(),
        embed=lambda other: Precomputed(other, CPU),
        learner=lookup("learner", learner).create({}) if learner else None,
    )
    with TemporaryDirectory() as home, patch.dict(os.environ, OPENBENCH_HOME=home):
        protocol.plan(trial)
        seed_everything(trial.seed)
        return protocol.run(trial).trace


def same(first: Trace, second: Trace) -> bool:
    return first.keys() == second.keys() and all(
        np.asarray(first[name]).tobytes() == np.asarray(second[name]).tobytes() for name in first
    )


def _text(_: ClassText, names: Sequence[str]) -> tuple[Tensor, str]:
    return normalize(torch.randn(len(names), 32, generator=torch.Generator().manual_seed(0))), ""
