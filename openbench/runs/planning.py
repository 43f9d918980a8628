"""From a request to runs that are known to be able to start, each with its identity."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any
from uuid import uuid4

import torch

from openbench.api.benchmark import Benchmark, Dataset
from openbench.api.protocol import Inputs, Protocol, Trial
from openbench.data.benchmarks import find_benchmark, load_benchmark
from openbench.data.definitions import Definition
from openbench.data.splits import VALIDATION, parent_of
from openbench.errors import UnknownNameError, UsageError
from openbench.features.device import open_device
from openbench.features.embedder import Embedder
from openbench.features.inputs import Embedded, Precomputed
from openbench.features.text import class_vectors
from openbench.registry.files import forget_files
from openbench.registry.lookup import Found, check_options
from openbench.registry.options import paths_of
from openbench.runs.cast import Cast
from openbench.runs.identity import identify
from openbench.runs.records import record_path
from openbench.runs.request import Request
from openbench.runs.stopwatch import Stopwatch
from openbench.storage.source import is_built_in, source_digest
from openbench.storage.watching import depends_on, depends_on_unknown


@dataclass(frozen=True)
class Job:
    """One run of a request, in a form that another process can plan again."""

    request: Request
    token: str  # tells one command from the next, between which files may have changed
    benchmark: int  # positions in the request
    method: int
    given: dict[str, Any]  # the options at this point of the sweep
    seed: int


@dataclass(frozen=True, eq=False)
class Run:
    job: Job
    protocol: Protocol
    trial: Trial
    stopwatch: Stopwatch
    identity: dict[str, Any]  # the record's fields that are known beforehand

    @property
    def path(self) -> Path:
        return record_path(self.identity)

    @property
    def code_and_data(self) -> tuple[str, str]:
        """The parts of the identity that no hardware or option changes."""
        return self.identity["digests"]["method"], self.identity["setting"]["data"]


def plan(request: Request) -> list[Run]:
    return distinct(Planner(request).grid(request))


def distinct(runs: Iterable[Run]) -> list[Run]:
    """A sweep over an option that a method lacks gives that method one run."""
    return list({run.identity["id"]: run for run in runs}.values())


class Planner:
    """Plans a request's runs, which share its benchmarks and encoders."""

    def __init__(self, request: Request) -> None:
        """Names and options are checked first, since reading the data may mean downloading it."""
        forget_files()
        casts = [Cast.of(request, name) for name in request.methods]
        if request.oracle and not any(cast.oracle for cast in casts):
            raise UsageError("None of these methods asks questions. Leave out --oracle.")
        sources = [find_benchmark(name) for name in request.benchmarks]
        with_files = [s for s in sources if isinstance(s, Definition) and not s.bundled]
        if request.data and len(with_files) != 1:
            raise UsageError(
                "--data goes with exactly one named benchmark that has files, such as cub. For "
                "several, use `openbench data get NAME --data PATH`. A path needs no --data."
            )
        encoders = [cast.encoder(request, source) for source, cast in product(sources, casts)]
        if request.encoder and not any(encoders):
            raise UsageError("An .npz holds features already. Leave out --encoder.")
        members = [member for cast in casts for member in cast.members]
        _check(request, [*members, *filter(None, encoders)], sources)

        for member in members:  # now, while the files still hold the code that was loaded
            if member.kind == "method" or not is_built_in(member.cls.__module__):
                source_digest(member.cls)

        self._request, self._casts, self._sources = request, casts, sources
        self._data = [request.data if source in with_files else None for source in sources]
        self._device = open_device(request.device)
        self._benchmarks: dict[int, Benchmark] = {}
        self._embedders: dict[str, Embedder] = {}

    def grid(self, request: Request) -> Iterator[Run]:
        """Of the planner's request, or of one that differs from it only in its options' values."""
        token = uuid4().hex
        benchmarks, methods = range(len(self._sources)), range(len(self._casts))
        points = product(benchmarks, request.option_sets(), request.seeds, methods)
        for benchmark, given, seed, method in points:
            yield self.plan(Job(request, token, benchmark, method, given, seed))

    def plan(self, job: Job) -> Run:
        source, cast = self._sources[job.benchmark], self._casts[job.method]
        if job.benchmark not in self._benchmarks:
            self._benchmarks[job.benchmark] = load_benchmark(source, self._data[job.benchmark])
        benchmark, embedder = self._benchmarks[job.benchmark], None
        if encoder := cast.encoder(self._request, source):
            wanted = encoder.create(benchmark.defaults(cast.method.name) | job.given)
            if (key := f"{encoder.name} {wanted!r}") not in self._embedders:
                # Weights are read by native code. A name such as `local-dir:FOLDER` hides them.
                depends_on(paths_of(wanted).values())
                if ":" in encoder.name and Path(encoder.name.partition(":")[2]).exists():
                    depends_on_unknown()
                self._embedders[key] = Embedder(encoder.name, wanted, self._device)
            embedder = self._embedders[key]
        return _plan_one(job, cast, benchmark, embedder, self._device)


def _check(request: Request, components: list[Found], sources: list[Definition | Path]) -> None:
    for options in request.option_sets():
        check_options(options, components)
        for source in sources:
            split = parent_of(options.get("split"))
            if split and isinstance(source, Definition) and split not in (source.splits or [split]):
                choices = [*source.splits, VALIDATION]
                raise UnknownNameError(f"split of {source.name}", split, choices)


def _plan_one(
    job: Job, cast: Cast, benchmark: Benchmark, embedder: Embedder | None, device: torch.device
) -> Run:
    options, seed = benchmark.defaults(cast.method.name) | job.given, job.seed
    method, protocol = cast.method.create(options), cast.protocol.create(options)
    oracle = cast.oracle.create(options) if cast.oracle else None
    learner = cast.create_learner(options)

    def embed(dataset: Dataset, trunk: bool = False) -> Inputs:
        if embedder:
            return Embedded(dataset, embedder, trunk)
        return Precomputed(dataset, device)

    stopwatch, text = Stopwatch(), partial(class_vectors, benchmark)
    inputs, stage = partial(embed, benchmark.dataset), stopwatch.stage
    trial = Trial(benchmark, method, oracle, seed, device, inputs, text, stage, embed, learner)
    return Run(job, protocol, trial, stopwatch, identify(cast, protocol, trial, embedder))
