"""The core's own components, declared as any plugin would."""

import tomllib

from openbench.api import Component, hookimpl
from openbench.storage.home import shipped


@hookimpl
def openbench_components() -> list[Component]:
    benchmarks = [
        Component(
            "benchmark", file.stem, str(file), tomllib.loads(file.read_text("utf-8"))["summary"]
        )
        for file in shipped("benchmarks").glob("*.toml")
    ]
    oracles = "openbench.protocols.oracles"
    return [
        *benchmarks,
        Component(
            "protocol",
            "stream",
            "openbench.protocols.stream:Stream",
            "Images arrive one at a time, and each gets a cluster for good",
        ),
        Component(
            "protocol",
            "pool",
            "openbench.protocols.pool.rounds:Pool",
            "A method picks the images to label, until the classes are found",
        ),
        Component(
            "protocol",
            "single-step",
            "openbench.protocols.pool.single_step:SingleStep",
            "A method ranks a pool and an open set once, at several labelled shares",
        ),
        Component("oracle", "which-class", f"{oracles}:WhichClass", "Answers 'which class?' truly"),
        Component("oracle", "same-class", f"{oracles}:SameClass", "Answers 'same class?' truly"),
        Component("oracle", "noisy", f"{oracles}:Noisy", "Answers either, sometimes wrongly"),
    ]
