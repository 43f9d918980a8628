"""A stream method, fitted on a project's labelled images."""

import operator
from copy import deepcopy
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from openbench.api.benchmark import Benchmark, Dataset
from openbench.api.stream import Item, StreamMethod, Support
from openbench.discover.choices import Choices
from openbench.discover.project import Project
from openbench.discover.stream.founding import PERSON, cast
from openbench.discover.stream.person import Arrival, Person, Same, Which
from openbench.errors import UsageError
from openbench.features.device import open_device
from openbench.features.embedder import Embedder
from openbench.features.inputs import Embedded
from openbench.features.text import class_vectors
from openbench.protocols.seeding import seeded
from openbench.protocols.support import make_support, support_views
from openbench.storage.digests import digest
from openbench.storage.tensors import tensors_digest


class Fitted:
    """Training is cached, so fitting a second time is quick."""

    def __init__(
        self, project: Project, device: str | None, same: Same | None, which: Which | None
    ) -> None:
        choices = Choices(**project.setting("choices"))
        self._method: StreamMethod = cast(choices.method)[0].create(choices.options)
        self._seed, self.device = choices.seed, open_device(device)
        self.person: Person = PERSON.create(choices.options)
        self.person.seat(project, same, which)
        self.person.start(_unknown, len(project.setting("classes")), choices.seed)
        self.budget = self.person.remaining if self._method.default_oracle else 0
        asks = "which" if self._method.needs().labels else "same"
        if self.budget and not {"same": same, "which": which}[asks]:
            raise UsageError(f"{choices.method} asks questions. Pass {asks}=..., or budget=0.")
        if self._method.default_oracle:
            self._method.oracle = self.person

        self._embedder = Embedder(choices.encoder, choices.create_encoder(), self.device)
        with seeded(choices.seed, self.device):
            support = self._support(project, choices)
            network = self._method.fit(support) or support.network(torch.nn.Identity())
        self._trunk, self._network = support.has_tail, deepcopy(network).eval()
        self.digest = digest(self._embedder.setting, tensors_digest(network.state_dict()))[:32]

    @torch.no_grad()
    def features(self, path: Path) -> Tensor:
        return self._network(next(self._embedder.batches([(path, None)], self._trunk)))[0]

    def assign(self, arrival: Arrival, features: Tensor, allowance: int) -> int:
        """The method's own id for the cluster. `allowance` is the questions that it may ask."""
        self.person.look_at(arrival)
        self.person.remaining = allowance
        # Each item has its own seed, so that a replay makes the same choices.
        with seeded(int(digest(self._seed, arrival.id)[:8], 16), self.device):
            item = Item(arrival.id, features.to(self.device, copy=True))
            return operator.index(self._method.assign(item))

    def _support(self, project: Project, choices: Choices) -> Support:
        needs, names = self._method.needs(), project.setting("classes")
        query = "SELECT path, cluster FROM items WHERE id < ? ORDER BY id"
        paths, labels = zip(*project.rows(query, project.setting("labelled")), strict=True)
        files = [project.folder / path for path in paths]
        if lost := [file for file in files if not file.is_file()]:
            raise UsageError(f"The project's copy of {lost[0]} is gone. Restore its folder.")
        dataset, text, digests = Dataset(np.array(labels), names, files), None, {}
        if needs.text:
            benchmark = Benchmark(project.folder.name, dataset, choices.encoder)
            text, digests["text"] = class_vectors(benchmark, needs.text, names)
        inputs, rows = Embedded(dataset, self._embedder, needs.tail), range(len(files))
        inputs.prepare(support_views(needs, inputs, rows), once=[])
        return make_support(
            needs,
            inputs,
            rows,
            torch.tensor(labels, device=self.device),
            names=names,
            text=text,
            seed=choices.seed,
            digests=(dataset.digest, digests),
        )


def _unknown(item: int) -> int:
    raise RuntimeError("Only the person knows an image's class.")
