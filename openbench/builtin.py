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
        Component("oracle", "same-class", f"{oracles}:SameClass", "Answers 'same class?' truly"),
        Component(
            "oracle", "noisy", f"{oracles}:Noisy", "Answers 'same class?', sometimes wrongly"
        ),
    ]
